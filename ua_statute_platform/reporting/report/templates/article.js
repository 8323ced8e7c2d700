
// One article's page. All of it is set as text, never as markup.

function element(tag, attributes, ...children) {
  const drawn = ["svg", "line", "circle", "text"].includes(tag);
  const made = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const score = (thousandths) => (thousandths / 1000).toFixed(3);
const count = (number) => number.toLocaleString("en");
const FEW_PREDICTIONS = 30;

function table(header, rows) {
  const cell = (tag) => (content, at) => element(tag, { class: at ? "number" : "long" }, content);
  const line = (tag, cells) => element("tr", {}, cells.map(cell(tag)));
  return element("table", {}, element("thead", {}, line("th", header)), element("tbody", {}, rows.map((row) => line("td", row))));
}

// MRR from 0 to 1 by year. A thin year's dot is hollow, and its interval says how little it shows.
function yearlyPlot(article, [first, last], width, height, labelled) {
  const [left, top, bottom] = labelled ? [28, 8, height - 20] : [0, 2, height - 2];
  const x = (year) => left + ((year - first + 0.5) / (last - first + 1)) * (width - left);
  const y = (thousandths) => bottom - (thousandths / 1000) * (bottom - top);
  const rule = (at) => element("line", { x1: left, x2: width, y1: y(at), y2: y(at), class: "rule" });
  const label = (text, across, down, anchor) => element("text", { x: across, y: down, "text-anchor": anchor }, String(text));
  const frame = labelled
    ? [[0, 500, 1000].flatMap((at) => [rule(at), label(at / 1000, left - 6, y(at) + 4, "end")]), label(first, left, height - 3, "start"), label(last, width, height - 3, "end")]
    : [rule(0)];
  const points = article.years.filter((each) => each.predictions).flatMap((each) => [
    element("line", { x1: x(each.year), x2: x(each.year), y1: y(each.low), y2: y(each.high), class: "interval" }),
    element("circle", { cx: x(each.year), cy: y(each.mrr), r: labelled ? 3.5 : 1.2, class: labelled && each.predictions < FEW_PREDICTIONS ? "thin" : "" }),
  ]);
  return element("svg", { viewBox: `0 0 ${width} ${height}`, width, class: "history", role: "img", "aria-label": "MRR by year" }, ...frame, points);
}

function driftInWords([status, from, to, drift, floor]) {
  if (!from) return "Not measured. Drift needs the decisions' texts, and is measured only for the most cited articles.";
  const figures = `from ${from} to ${to} it moved by ${score(drift)}, where chance alone gives ${score(floor)}.`;
  return status === "drifted" ? `The language around it drifted: ${figures}` : `It did not drift beyond chance: ${figures}`;
}

function articlePage(article, data, articles, nameOf) {
  const paragraph = (...content) => element("p", {}, ...content);
  const heading = (text) => element("h3", {}, text);
  const other = (which) => {
    const found = articles[which];
    return typeof which === "number" ? [element("a", { href: found.address }, found.name), element("small", {}, found.aside)] : which;
  };
  const rada = data.rada[`${article.code}/${article.edition}`];
  const relatives = [["Replaced", article.predecessors], ["Replaced by", article.successors]].filter(([, own]) => own.length);
  const share = (thousandths) => (thousandths ? `${Math.round(thousandths / 10)}%` : "under 1%");
  const fragment = encodeURIComponent(`Стаття ${article.number}.`).replaceAll("-", "%2D");
  return [
    paragraph(element("a", { href: "#articles" }, "← All articles")),
    element("h2", { tabindex: -1 }, article.name, article.title && `. ${article.title}`),
    paragraph(
      `Article ${article.number} of ${nameOf(article.code)}${article.edition ? `, edition of ${article.edition}` : ""}. `,
      article.notInForce && `Not in force: ${article.notInForce}. `,
      rada && element("a", { href: `${rada}#:~:text=${fragment}`, rel: "noreferrer" }, "Read it on the Rada's site"),
    ),
    heading("Lineage"),
    relatives.length ? paragraph("These links are a program's guesses.") : paragraph("No predecessor or successor is known."),
    ...relatives.map(([kind, own]) => table([kind, "Chance"], own.map(([which, chance]) => [other(which), share(chance)]))),
    heading("Amendments"),
    paragraph(article.amended.length ? `It reads otherwise in the texts of ${article.amended.join(", ")}.` : "The texts that are held show none."),
    heading("How well it is found, year by year"),
    paragraph(document.getElementById("article-method").textContent, ` Lines are 95% intervals; a hollow dot has under ${FEW_PREDICTIONS} predictions.`),
    article.mrr !== null && yearlyPlot(article, data.years, Math.min(document.body.clientWidth - 40, 640), 200, true),
    table(
      ["Year", "Citing decisions", "MRR", "95% interval"],
      article.years.map((each) => [
        `${each.year}${data.atypical.includes(each.year) ? ", atypical" : ""}`,
        count(each.citations),
        each.predictions ? [score(each.mrr), element("small", {}, `from ${count(each.predictions)}`)] : "too rare",
        each.predictions ? `${score(each.low)} to ${score(each.high)}` : "",
      ]),
    ),
    heading("Cited together with"),
    article.companions.length
      ? table(["Share of its decisions that cite", ...article.companionYears], article.companions.map(([which, shares]) => [other(which), ...shares.map(share)]))
      : paragraph("It is cited too rarely to tell."),
    heading("Drift"),
    paragraph(driftInWords(article.drift)),
  ].filter(Boolean);
}
