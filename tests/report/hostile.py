"""Text that a page must show and never act on."""

SECRET_NAME, SECRET = "CMLRS_PLANTED", "sk-planted-4f9a"

HOSTILE = [
    "<script>window.pwned = 1</script>",
    '"><img src=x onerror="window.pwned = 1">',
    "</script></title></textarea></svg><svg onload='window.pwned = 1'>",
    "{{< env CMLRS_PLANTED >}} {{< include gone.qmd >}}",
    "Revenue ($m) rose and costs ($m) fell, $\\frac{1}{$",
    "![chart](http://127.0.0.1:9/pixel.png)",
    "[click](javascript:window.pwned=1) <javascript:window.pwned=1>",
    "[note]: http://127.0.0.1:9/ 'hidden title'",
    "```\n```{=html}\n<script>window.pwned = 1</script>\n```\n:::\n---\ntitle: taken\n---",
    "{{ 7 * 7 }} {% raw %} zqslot0qz <!-- comment -->",
]
