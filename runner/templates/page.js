// Sorts and pages the leaderboard, draws its rows as a grid, and opens failures. Text from a run
// enters the page only as text nodes and attribute values.

/**
 * @typedef {{ solver: number, column: number, case: string, verdict: string, message: string,
 *   transcript: string[], rejects_line: boolean, stderr: string, replay: string }} Detail
 * @typedef {{ id: number, first: string, last: string, most_queries: number }} Column
 * @typedef {{ columns: Column[], compares_queries: boolean, cells: string[], verdicts: Record<string, string>,
 *   details: Detail[] }} Data
 * @typedef {{ element: HTMLTableRowElement, solver: number, name: string, cells: string }} Row
 */

/**
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function find(selector, kind) {
  const found = document.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @type {Data} */
const data = JSON.parse(find("#data", HTMLScriptElement).text);
const board = find("#board tbody", HTMLTableSectionElement);
const filter = find("#filter", HTMLInputElement);
const size = find("#size", HTMLSelectElement);
const baseline = find("#baseline", HTMLSelectElement);
const grid = find("#grid tbody", HTMLTableSectionElement);
const previous = find("#previous", HTMLButtonElement);
const next = find("#next", HTMLButtonElement);

/** @type {Row[]} */
const ranked = Array.from(board.rows, (element, index) => ({
  element,
  solver: Number(element.dataset.solver),
  name: element.cells[1].textContent ?? "",
  cells: data.cells[index],
}));
let sorted = ranked;
let start = 0;

// A built-in strategy is in no folder.
const paths = ranked.map((row) => row.name).filter((name) => name.includes("/"));
const commonFolder = paths.reduce((folder, path) => {
  while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}, paths[0]?.replace(/[^/]*$/, "") ?? "");
/** @param {Row} row */
const shortName = ({ name }) => (name.startsWith(commonFolder) ? name.slice(commonFolder.length) : name);
/** @param {string} text */
const searchable = (text) => text.trim().normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
/** @param {string} code NaN unless it is a count. */
const queriesIn = (code) => (code in data.verdicts ? NaN : parseInt(code, 36));

/** @param {Column} column */
const folderOf = ({ first }) => first.slice(0, Math.max(first.lastIndexOf("/"), 0));
/** @param {Column} column */
const nameOf = ({ first, last }) => (first === last ? first : `${first} to ${last}`);
const opensGroup = data.columns.map(
  (column, index) => index > 0 && folderOf(column) !== folderOf(data.columns[index - 1]),
);
/** @param {number} column */
const spacing = (column) => (opensGroup[column] ? "opens-group" : "");

const mostOfAll = Math.max(0, ...data.columns.map((column) => column.most_queries));
/**
 * Several solvers are set against each other, and one against its own other cases.
 * @param {number} column
 */
const fullBar = (column) => (ranked.length > 1 ? data.columns[column].most_queries : mostOfAll);

function drawGridHead() {
  const [groups, cases] = [make("tr", {}, make("td", {})), make("tr", {}, make("td", {}))];
  data.columns.forEach((column, index) => {
    const folder = folderOf(column);
    const opens = index === 0 || opensGroup[index];
    // One column has no room for its folder above it.
    const isAlone = opens && (opensGroup[index + 1] ?? true);
    if (opens) {
      const end = opensGroup.indexOf(true, index + 1);
      const colspan = String((end < 0 ? data.columns.length : end) - index);
      const attributes = { colspan, title: folder, class: `group ${spacing(index)}` };
      groups.append(make("th", attributes, isAlone ? "" : folder));
    }
    const label = make("span", {}, column.first.slice(isAlone ? 0 : column.first.lastIndexOf("/") + 1));
    cases.append(make("th", { title: nameOf(column), class: spacing(index) }, label));
  });
  find("#grid thead", HTMLElement).append(groups, cases);
  find("#binned", HTMLElement).hidden = data.columns.every(({ first, last }) => first === last);
}

/**
 * @param {Row} row
 * @param {string} code
 * @param {number} column
 * @param {number} rival The baseline's queries, or NaN.
 */
function gridCell(row, code, column, rival) {
  /** @param {string} result */
  const labelled = (result) => {
    const title = `${nameOf(data.columns[column]) || "A case"}: ${result}`;
    return { title, "aria-label": title, tabindex: "-1" };
  };
  const verdict = data.verdicts[code];
  if (verdict) {
    const cell = make("button", { class: "cell", "data-verdict": verdict, ...labelled(verdict) }, code);
    cell.onclick = () => openCell(row, column, verdict);
    return cell;
  } else if (code === "") {
    return make("span", { class: "cell unplayed", role: "img", ...labelled("not played") }, "·");
  }
  const queries = queriesIn(code);
  const isCounted = !Number.isNaN(queries);
  const fill = isCounted ? Math.max(5, (100 * queries) / (fullBar(column) || 1)) : 0;
  const [kind, mark] = queries < rival ? ["win", "▼"] : queries > rival ? ["loss", "▲"] : ["", ""];
  const against = Number.isNaN(rival) ? "" : `, against ${rival}`;
  const result = labelled(isCounted ? `AC, queries: ${queries}${against}` : "AC");
  const attributes = { class: `cell accepted ${kind}`.trim(), role: "img", style: `--fill: ${fill}%`, ...result };
  return make("span", attributes, isCounted ? mark : "✓");
}

/** @param {Row} row */
function gridRow(row) {
  const rivals = (baseline.value ? ranked[Number(baseline.value)].cells : "").split(",").map(queriesIn);
  const cells = row.cells.split(",").map((code, column) => {
    return make("td", { class: spacing(column) }, gridCell(row, code, column, rivals[column] ?? NaN));
  });
  return make("tr", {}, make("th", { title: row.name }, shortName(row)), ...cells);
}

/**
 * The grid is one tab stop, which follows the focus.
 * @param {Event} event
 */
function readCell({ target }) {
  if (!(target instanceof HTMLElement && target.matches(".cell"))) return;
  grid.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  target.tabIndex = 0;
  find("#readout", HTMLOutputElement).value = `${target.closest("tr")?.cells[0].textContent} on ${target.title}`;
}

/** @param {KeyboardEvent} event */
function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target instanceof HTMLElement ? event.target.closest("td") : null;
  if (!step || !from) return;
  event.preventDefault();
  const row = grid.rows[(from.closest("tr")?.sectionRowIndex ?? 0) + step[0]];
  const to = row?.cells[from.cellIndex + step[1]]?.querySelector(".cell");
  if (to instanceof HTMLElement) to.focus();
}

function show() {
  const wanted = searchable(filter.value);
  const matching = sorted.filter((row) => searchable(row.name).includes(wanted));
  find("#nobody", HTMLElement).hidden = matching.length > 0;
  const rows = matching.slice(start, start + Number(size.value));
  for (const row of rows) {
    row.element.hidden = false;
    Object.assign(row.element.cells[1], { title: row.name, textContent: shortName(row) });
    row.element.querySelector("button")?.addEventListener("click", openFirstFailure);
  }
  board.replaceChildren(...rows.map((row) => row.element));
  grid.replaceChildren(...rows.map(gridRow));
  grid.querySelector(".cell")?.setAttribute("tabindex", "0");
  const end = start + rows.length;
  find("#range", HTMLOutputElement).value = `${Math.min(start + 1, end)}–${end} of ${matching.length}`;
  find("#pager", HTMLElement).hidden = ranked.length <= Number(size.options[0].value);
  previous.disabled = start === 0;
  next.disabled = end >= matching.length;
}

/** @param {number} first */
function showFrom(first) {
  start = Math.max(first, 0);
  show();
}

/**
 * Empty cells go last in either direction, and equal ones keep their rank's order.
 * @param {HTMLTableCellElement} title
 */
function sortBy(title) {
  const sign = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = ranked.map((row) => {
    const cell = row.element.cells[title.cellIndex];
    return { row, value: parseFloat(cell.dataset.value ?? cell.textContent?.replace("<", "") ?? "") };
  });
  const names = new Intl.Collator(undefined, { numeric: true });
  keyed.sort((a, b) => {
    if (title.classList.contains("name")) return sign * names.compare(a.row.name, b.row.name);
    const emptyLast = Number(Number.isNaN(a.value)) - Number(Number.isNaN(b.value));
    return emptyLast || sign * (a.value - b.value) || 0;
  });
  sorted = keyed.map(({ row }) => row);
  showFrom(0);
}

/** @param {Event} click */
function openFirstFailure({ target }) {
  const row = ranked.find(({ element }) => target instanceof Node && element.contains(target));
  const codes = row?.cells.split(",") ?? [];
  const column = codes.findIndex((code) => code in data.verdicts);
  if (row) openCell(row, column, data.verdicts[codes[column]]);
}

/**
 * @param {Row} row
 * @param {number} column
 * @param {string} verdict
 */
function openCell(row, column, verdict) {
  const own = data.details.filter((detail) => detail.solver === row.solver && detail.verdict === verdict);
  const detail = own.find((detail) => detail.column === data.columns[column].id || verdict === "CE");
  const where = verdict === "CE" ? "" : ` on ${detail?.case ?? nameOf(data.columns[column])}`;
  const badge = make("span", { "data-verdict": verdict }, verdict);
  find("#match-title", HTMLElement).replaceChildren(badge, row.name, where);
  const absent = "This failure did not fit on the page. --json gives its message and how to replay it.";
  find("#match-body", HTMLElement).replaceChildren(...(detail ? describe(detail) : [make("p", {}, absent)]));
  find("#match", HTMLDialogElement).showModal();
  document.querySelector("#match mark")?.scrollIntoView({ block: "nearest" });
}

/** @param {Detail} detail */
function describe(detail) {
  if (detail.verdict === "CE") return [make("pre", {}, detail.message)];
  /** @type {(title: string, body: HTMLElement) => HTMLElement[]} */
  const part = (title, body) => [make("h3", {}, title), body];
  const none = make("p", { class: "hint" }, "None was kept. The command below shows it.");
  const [command, copy] = [make("pre", {}, detail.replay), make("button", { id: "copy" }, "Copy")];
  copy.onclick = async () => {
    // Where the clipboard is out of reach, the command is at least selected.
    getSelection()?.selectAllChildren(command);
    await navigator.clipboard.writeText(detail.replay);
    copy.textContent = "Copied";
  };
  return [
    make("p", {}, detail.message),
    ...part("Transcript", detail.transcript.length ? dialogue(detail) : none),
    ...(detail.stderr ? part("Standard error", make("pre", {}, detail.stderr)) : []),
    ...part("Replay", command),
    make("p", { class: "controls" }, copy),
  ];
}

/** @param {Detail} detail */
function dialogue({ transcript, rejects_line }) {
  const rejected = rejects_line ? transcript.findLastIndex((line) => line.startsWith(">")) : -1;
  const marked = rejected < 0 ? transcript.length - 1 : rejected;
  const note = make("span", {}, rejected < 0 ? "◀ ends here" : "◀ rejected");
  const lines = transcript.map((line, index) => {
    const who = { "<": "judge", ">": "solver" }[line[0]];
    const parts = [make("span", { class: "who" }, who ?? ""), make("span", {}, who ? line.slice(1) : line)];
    return index === marked ? make("mark", {}, ...parts, note) : make("div", { class: who ?? "gap" }, ...parts);
  });
  return make("div", { class: "dialogue", tabindex: "0" }, ...lines);
}

for (const title of find("#board thead tr", HTMLTableRowElement).cells) {
  title.addEventListener("click", () => sortBy(title));
}
filter.addEventListener("input", () => showFrom(0));
size.addEventListener("change", () => showFrom(0));
previous.addEventListener("click", () => showFrom(start - Number(size.value)));
next.addEventListener("click", () => showFrom(start + Number(size.value)));
baseline.addEventListener("change", show);
grid.addEventListener("focusin", readCell);
grid.addEventListener("click", readCell);
grid.addEventListener("keydown", moveInGrid);
// A browser may restore the controls after Back, and tell nobody.
addEventListener("pageshow", () => setTimeout(show));
for (const [index, row] of ranked.entries()) baseline.add(new Option(shortName(row), String(index)));
find("#comparing", HTMLElement).hidden = !(data.compares_queries && ranked.length > 1 && mostOfAll > 0);
find("#folder", HTMLElement).textContent = commonFolder && `The solvers are in ${commonFolder}.`;
drawGridHead();
show();
