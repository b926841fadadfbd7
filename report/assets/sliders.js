// The ranking and the gate under weights and a threshold of the reader's choice.
(() => {
  const { parse, whole, over, dot, approximate, fixed, panel, gate, verdict, weightsOf } = scoring;
  const explorer = document.getElementById("explorer");
  const form = explorer.querySelector("form");
  const sliders = [...form.querySelectorAll("input[name^=D]")];
  const { preset: presets, threshold: thresholdSlider } = form.elements;
  const VERDICTS = ["pass", "refer", "fail"];

  // The sliders move in steps, so a preset and the study's own threshold are held exactly until one is moved.
  let weights;
  let threshold = parse(study.rule.threshold);

  function applyPreset() {
    weights = weightsOf(study.presets[presets.value]);
    sliders.forEach((slider, index) => (slider.value = Math.round(100 * meanWeight(index))));
  }

  function applySliders() {
    const total = sliders.reduce((sum, slider) => sum + slider.valueAsNumber, 0);
    const shares = sliders.map((slider) => over(whole(slider.value), total));
    weights = total ? new Map(study.workflows.map(([name]) => [name, shares])) : null;
    presets.value = "own";
  }

  function meanWeight(index) {
    return [...weights.values()].reduce((sum, each) => sum + approximate(each[index]), 0) / (weights.size || 1);
  }

  function standings() {
    const flat = [...weights.values()].flat();
    const rows = study.systems.map((system) => {
      const mean = system.mean && dot(flat, system.mean.map(parse));
      const worst = system.worst?.reduce((sum, part, index) => sum + part * approximate(flat[index]), 0);
      const assured = mean ? Math.round(1e9 * Math.min(approximate(mean), worst ?? Infinity)) : -1;
      return { system, mean, worst, assured, counts: { pass: 0, refer: 0, fail: 0 }, votes: [] };
    });
    const bySystem = new Map(rows.map((row) => [row.system.name, row]));
    const gates = new Map([...weights].map(([workflow, own]) => [workflow, gate(own, threshold)]));
    for (const output of study.outputs) {
      const [row, clears] = [bySystem.get(output.system), gates.get(output.workflow)];
      row.counts[verdict(output, clears)] += 1;
      for (const [rater, scores] of output.ratings) if (panel.has(rater)) row.votes.push(clears(scores));
    }
    return rows.sort((first, second) => second.assured - first.assured);
  }

  function tableRow({ system, mean, worst, assured, counts, votes }, _, rows) {
    const rank = mean ? rows.findIndex((row) => row.assured === assured) + 1 : "–";
    const link = element("a", { href: `outputs.html?${new URLSearchParams({ system: system.name })}` }, system.label);
    const bar = element("span", { className: "meter" }, element("span", { style: `width: ${20 * approximate(mean ?? whole(0))}%` }));
    const note = mean && worst !== undefined ? [element("small", {}, `Ratings are missing: ranked at ${worst.toFixed(2)}`)] : [];
    return element("tr", {},
      element("th", { scope: "row" }, element("span", { className: "rank" }, rank), link, bar, ...note),
      element("td", { className: "number strong" }, mean ? fixed(mean) : "–"),
      ...VERDICTS.map((name) => element("td", { className: "number" }, counts[name])),
      element("td", { className: "number" }, `${votes.filter(Boolean).length} of ${votes.length}`));
  }

  function draw() {
    const show = (name, text) => (form.querySelector(`[data-value=${name}]`).textContent = text);
    const varied = weights && new Set([...weights.values()].map(String)).size > 1;
    sliders.forEach((slider, index) => show(slider.name, !weights ? "–" : varied ? "varies" : `${(100 * meanWeight(index)).toFixed(1)}%`));
    show("threshold", approximate(threshold));
    const rows = weights ? standings() : [];
    const passed = rows.reduce((sum, row) => sum + row.counts.pass, 0);
    explorer.querySelector("tbody").replaceChildren(...rows.map(tableRow));
    explorer.querySelector("[role=status]").textContent = weights
      ? `${passed} of ${study.outputs.length} outputs pass.`
      : "Give at least one dimension some weight.";
  }

  presets.append(...study.presets.map(({ label }, index) => new Option(label, index)));
  presets.append(element("option", { value: "own", disabled: true }, "Your own"));
  thresholdSlider.value = approximate(threshold);
  applyPreset();
  draw();

  form.addEventListener("input", ({ target }) => {
    if (target === presets) applyPreset();
    else if (target === thresholdSlider) threshold = over(whole(Math.round(100 * target.valueAsNumber)), 100);
    else applySliders();
    draw();
  });
})();
