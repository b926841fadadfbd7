// Choosing a highlight brings its finding alongside, and choosing a finding brings its highlight into view.
document.addEventListener("click", (event) => {
  const highlight = event.target.closest("a.trace");
  const finding = highlight ? document.getElementById(highlight.hash.slice(1)) : event.target.closest(".finding");
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  if (!finding) return;

  const highlights = document.querySelectorAll(`a.trace[href$="#${finding.id}"]`);
  for (const element of [finding, ...highlights]) element.classList.add("chosen");
  if (highlight) {
    event.preventDefault();
    finding.parentElement.scrollTop = finding.offsetTop;
    finding.focus({ preventScroll: true });
  } else if (getSelection().isCollapsed) {
    highlights[0]?.scrollIntoView({ block: "center" });
  }
});
