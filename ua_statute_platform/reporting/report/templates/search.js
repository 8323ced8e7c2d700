
// Reading a query as lawyers type it: «ч. 1 ст. 51 ЦК України», «ЦК51», «KK 244», «Цивільний кодекс», or a title's words.

const LOOKALIKES = Object.fromEntries([..."abcehikmoptxyï’ʼ`–—"].map((letter, at) => [letter, `авсенікмортхуї${"'".repeat(3)}--`[at]]));
const SUPERSCRIPTS = /(?<=\d)[⁰¹²³⁴-⁹]+/g;

function fold(text) {
  const plain = text.replace(SUPERSCRIPTS, "-$&").normalize("NFKC").toLowerCase();
  return plain.replace(/[a-zï’ʼ`–—]/g, (letter) => LOOKALIKES[letter] ?? letter);
}

const word = (pattern) => new RegExp(`(?<!\\p{L})(?:${pattern})(?!\\p{L})`, "gu");
const literal = (text) => fold(text).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const stem = (text) => (text.length > 4 && /^\p{L}+$/u.test(text) ? text.slice(0, Math.max(4, text.length - 3)) : text);

const ORDINAL = "\\d[\\d.-]*|(?:перш|друг|трет|четверт|п'ят|шост|сьом|восьм)\\p{L}*";
const PARTS = word(`(?:ч|п|пп|абз|частин\\p{L}*|пункт\\p{L}*)\\.?\\s*(?:${ORDINAL})`);
const MARKERS = word(`ст|статт\\p{L}*|україни|редакці\\p{L}*|${["art", "article"].map(fold).join("|")}`);

function codePattern([code, names, abbreviations]) {
  const inAnyCase = (name) => name.split(" ").filter((each) => each !== "України").map((each) => `${literal(stem(each))}\\p{L}*`);
  const short = [code, ...abbreviations].map((each) => literal(each) + (names.length ? "у?" : ""));
  return word([...names.map((name) => inAnyCase(name).join("\\s+(?:україни\\s+)?")), ...short].join("|"));
}

// The code whose name covers most of the query, its edition, the numbers, and the words that are left.
function readQuery(query, patterns) {
  let rest = fold(query), code = null, named = "";
  for (const [candidate, pattern] of patterns) {
    const found = rest.match(pattern)?.[0] ?? "";
    if (found.length > named.length) [code, named] = [candidate, found];
  }
  const edition = named && rest.slice(rest.indexOf(named) + named.length).match(/^\/(\d{4})/)?.[1];
  if (named) rest = rest.replace(named + (edition ? `/${edition}` : ""), " ");
  const tokens = rest.replace(PARTS, " ").replace(MARKERS, " ").match(/\d[\p{L}\d-]*(?:\.\d+)*|\p{L}[\p{L}']*/gu) ?? [];
  const isNumber = (token) => /^\d/.test(token);
  return { code, edition, numbers: tokens.filter(isNumber), words: tokens.filter((token) => !isNumber(token)).map(stem) };
}

// The articles that answer the query; if none does, why.
function search(query, articles, patterns, nameOf) {
  const { code, edition, numbers, words } = readQuery(query, patterns);
  const ofCode = code === null ? "" : ` of ${nameOf(code)}${edition ? ` in its edition of ${edition}` : ""}`;
  const steps = [
    [(each) => code === null || (each.code === code && (!edition || each.edition === edition)), `No decision here cites an article${ofCode}.`],
    [(each) => !numbers.length || numbers.includes(each.foldedNumber), `No decision here cites article ${numbers.join(", ")}${ofCode}.`],
    [
      (each) => words.every((one) => each.words.includes(one)),
      articles.some((each) => each.title)
        ? "Some of these words are in no code's name and no such article's title. Try fewer, or a number and a code."
        : "Some of these words are in no code's name, and this report has no titles to search. Try a number and a code.",
    ],
  ];
  let found = articles;
  for (const [fits, why] of steps) {
    found = found.filter(fits);
    if (!found.length) return { found, why };
  }
  return { found, why: "" };
}
