"use strict";

for (const link of document.querySelectorAll("a.svg")) {
  link.addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector(".wide svg"));
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  });
}

function showArticles(section) {
  const PAGE = 15;
  const find = (selector) => section.querySelector(selector);
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const names = new Intl.Collator(undefined, { numeric: true });
  const articles = JSON.parse(find("script").textContent).map((row) => {
    const name = `${row[0]} ${row[2]}`;
    return { row, name, words: folded(`${name} ${row[1]} ${row[3]}`) };
  });
  let shown = PAGE;

  function addCell(line, text, aside) {
    const cell = line.insertCell();
    cell.className = line.cells.length > 1 ? "number" : "long";
    cell.textContent = text ?? "–";
    if (aside) cell.appendChild(document.createElement("small")).textContent = aside;
  }

  function draw() {
    const query = folded(find("input").value).trim();
    const words = query.split(/\s+/);
    const exact = (article) => folded(article.name) === query || folded(article.row[2]) === query;
    const found = articles.filter((article) => words.every((word) => article.words.includes(word)));
    if (query) found.sort((a, b) => exact(b) - exact(a));
    find("tbody").replaceChildren();
    for (const { row, name } of found.slice(0, shown)) {
      const [, edition, , title, predictions, mrr, firstYear, firstMrr, lastYear, lastMrr, drift] = row;
      const line = find("tbody").insertRow();
      addCell(line, name, [edition && `${edition} edition`, title].filter(Boolean).join(" · "));
      addCell(line, predictions.toLocaleString("en"));
      addCell(line, mrr.toFixed(3));
      addCell(line, firstMrr?.toFixed(3), firstYear);
      addCell(line, lastMrr?.toFixed(3), lastYear);
      addCell(line, drift?.toFixed(3));
    }
    find("output").textContent = `${found.length.toLocaleString("en")} of ${articles.length.toLocaleString("en")}`;
    find(".more").hidden = found.length <= shown;
  }

  for (const button of section.querySelectorAll("th button")) {
    button.addEventListener("click", () => {
      const column = Number(button.dataset.column);
      const before = button.parentNode.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : column === 0;
      for (const header of section.querySelectorAll("th")) header.removeAttribute("aria-sort");
      button.parentNode.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const order = (a, b) => (column ? a.row[column] - b.row[column] : names.compare(a.name, b.name));
      const blank = (article) => article.row[column] === null;
      articles.sort((a, b) => blank(a) - blank(b) || (ascending ? order(a, b) : order(b, a)));
      draw();
    });
  }
  find("input").addEventListener("input", () => { shown = PAGE; draw(); });
  find(".more").addEventListener("click", () => { shown *= 4; draw(); });
  draw();
}

document.querySelectorAll("#articles").forEach(showArticles);
