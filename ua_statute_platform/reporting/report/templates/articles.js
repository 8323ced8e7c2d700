
// The table of articles, and the way between it and their pages.

function readArticle([code, edition, number, title, figures, amended, notInForce, predecessors, successors, companionYears, companions, drift]) {
  const years = [];
  for (let at = 0; at < figures.length; at += 6) {
    const [year, citations, predictions, mrr, low, high] = figures.slice(at, at + 6);
    years.push({ year, citations, predictions, mrr, low, high });
  }
  const sum = (of) => years.reduce((total, each) => total + of(each), 0);
  const predictions = sum((each) => each.predictions);
  return {
    code, edition, number, title, years, amended, notInForce, predecessors, successors, companionYears, companions, drift,
    name: `${code} ${number}`,
    aside: [edition && `${edition} edition`, title].filter(Boolean).join(" · "),
    address: `#article=${[code, edition, number].map(encodeURIComponent).join("/")}`,
    foldedNumber: fold(number),
    words: fold(`${code} ${number} ${title}`),
    citations: sum((each) => each.citations),
    mrr: predictions ? sum((each) => each.mrr * each.predictions) / predictions : null,
    excess: drift.length > 1 ? drift[3] - drift[4] : null,
  };
}

function showArticles(section, data) {
  const PAGE = 15;
  const find = (selector) => section.querySelector(selector);
  const articles = data.articles.map(readArticle);
  const patterns = data.codes.map((code) => [code[0], codePattern(code)]);
  const english = new Map(data.codes.map(([code, [name]]) => [code, name ? `the ${name} (${code})` : code]));
  const nameOf = (code) => english.get(code);
  const collator = new Intl.Collator(undefined, { numeric: true });
  const sorted = [...articles];
  let shown = PAGE;

  function row(article) {
    const name = [element("a", { href: article.address }, article.name), element("small", {}, article.aside)];
    const mrr = article.mrr === null ? "too rare" : score(article.mrr);
    const cells = [name, count(article.citations), mrr, yearlyPlot(article, data.years, 80, 28, false), article.drift[0]];
    return element("tr", {}, cells.map((cell, at) => element("td", { class: at ? "number" : "long" }, cell)));
  }

  function draw() {
    const { found, why } = search(find("input").value, sorted, patterns, nameOf);
    const beyond = why && data.total > articles.length ? " Only the most cited articles are listed here." : "";
    find("tbody").replaceChildren(...found.slice(0, shown).map(row));
    find("output").textContent = `${count(found.length)} of ${count(articles.length)}${why && `. ${why}`}${beyond}`;
    find(".more").hidden = found.length <= shown;
  }

  function route() {
    const page = document.querySelector("article"), wasOpen = !page.hidden;
    const article = articles.find((each) => each.address === location.hash);
    page.hidden = !article;
    document.querySelector("main").hidden = Boolean(article);
    if (article) {
      page.replaceChildren(...articlePage(article, data, articles, nameOf));
      page.querySelector("h2").focus({ preventScroll: true });
      scrollTo(0, 0);
    } else if (wasOpen) {
      (document.getElementById(location.hash.slice(1)) ?? section).scrollIntoView();
    }
  }

  for (const button of section.querySelectorAll("th button")) {
    button.addEventListener("click", () => {
      const by = button.dataset.by, before = button.parentNode.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : by === "name";
      for (const header of section.querySelectorAll("th")) header.removeAttribute("aria-sort");
      button.parentNode.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const order = (a, b) => (by === "name" ? collator.compare(a.name, b.name) : a[by] - b[by]);
      sorted.sort((a, b) => (a[by] === null) - (b[by] === null) || (ascending ? order(a, b) : order(b, a)));
      draw();
    });
  }
  find("input").addEventListener("input", () => { shown = PAGE; draw(); });
  find(".more").addEventListener("click", () => { shown *= 4; draw(); });
  addEventListener("hashchange", route);
  // After Back, a browser puts the query into the box again only once the page has loaded.
  addEventListener("pageshow", () => setTimeout(draw));
  draw();
  route();
}

showArticles(document.getElementById("articles"), JSON.parse(document.getElementById("article-data").textContent));
