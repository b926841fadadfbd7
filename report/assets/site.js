// What every page may need: filters that live in the address, switches, and search from disk.
(() => {
  const top = document.querySelector('meta[name="quarto:offset"]').content;

  /** Fires "filter" on the form at the start and after each change, so that a filtered view can be linked to. */
  function keepInAddress(form) {
    for (const [name, value] of new URLSearchParams(location.search)) {
      const control = form.elements.namedItem(name);
      if (control) control.value = value;
    }
    const changed = () => {
      const address = new URL(location);
      address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
      history.replaceState(null, "", address);
      form.dispatchEvent(new Event("filter"));
    };
    form.addEventListener("input", changed);
    form.addEventListener("reset", () => setTimeout(changed));
    form.addEventListener("submit", (event) => event.preventDefault());
    form.dispatchEvent(new Event("filter"));
  }

  /** Shows the `[data-row]`s that hold every typed word, and whose data attributes equal the other controls. */
  function filterRows(container) {
    const form = container.querySelector("form");
    const rows = [...container.querySelectorAll("[data-row]")].map((row) => [row, row.textContent.toLowerCase()]);
    form.addEventListener("filter", () => {
      const { text, ...wanted } = Object.fromEntries(new FormData(form));
      const words = text.toLowerCase().split(/\s+/);
      for (const [row, content] of rows) {
        const fits = Object.entries(wanted).every(([name, value]) => !value || row.dataset[name] === value);
        row.hidden = !fits || !words.every((word) => content.includes(word));
      }
      const count = rows.filter(([row]) => !row.hidden).length;
      container.querySelector("[role=status]").textContent = `${count} of ${rows.length} ${container.dataset.filter}.`;
    });
  }

  /** Shows the `[data-case]` that the radio buttons name. */
  function switchCases(container) {
    const show = () => {
      const { value } = container.querySelector("input:checked");
      for (const each of container.querySelectorAll("[data-case]")) each.hidden = each.dataset.case !== value;
    };
    container.addEventListener("input", show);
    addEventListener("pageshow", show); // Going back restores the buttons, and fires nothing.
  }

  function openTarget() {
    const target = document.querySelector(":target");
    const folded = target?.closest("details");
    if (folded && !folded.open) {
      folded.open = true;
      target.scrollIntoView();
    }
  }

  function markCurrentSection() {
    const links = [...document.querySelectorAll("#TOC a")];
    const reached = links.findLast((link) => document.querySelector(link.hash).getBoundingClientRect().top < 160);
    for (const link of links) link.classList.toggle("active", link === (reached ?? links[0]));
  }

  // Quarto fetches its index, which a page opened from disk may not do. The same index is loaded as a script.
  let searchIndex;
  window.readSearchData = () => (searchIndex ??= new Promise((resolve, reject) => {
    const onload = () => resolve(new Fuse(window.searchEntries, kFuseIndexOptions));
    document.head.append(Object.assign(document.createElement("script"), { src: `${top}search.js`, onload, onerror: reject }));
  }));

  document.querySelectorAll("[data-filter]").forEach(filterRows);
  document.querySelectorAll("[data-switch]").forEach(switchCases);
  document.querySelectorAll("form.filters").forEach(keepInAddress);
  addEventListener("hashchange", openTarget);
  addEventListener("load", openTarget);
  addEventListener("scroll", markCurrentSection, { passive: true });
})();
