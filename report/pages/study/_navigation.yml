website:
  navbar:
    left:
      - { href: index.qmd, text: Overview }
      - { href: scores.qmd, text: Scores }
      - { href: judges.qmd, text: Raters }
      - { href: gate.qmd, text: Gate }
      - { href: outputs.qmd, text: Outputs }
      - { href: method.qmd, text: Method }
  page-footer:
    center: "{{ study.results.title }} · Made by cmlrs {{ version }} · The method is that of Ahuja (2026), CC BY 4.0"
