// Users' text enters the page through text nodes alone.
const byId = (id) => document.getElementById(id);
const { columns, rows, signed = true } = JSON.parse(byId("data").textContent);
const PAGE = 50;
const collator = new Intl.Collator(undefined, { numeric: true });
let limit = PAGE;

const plain = (cell) => (cell.pieces ? cell.pieces.join("") : cell);
for (const row of rows) {
  row.text = row.cells.map((cell) => `${plain(cell)} ${cell.below ?? ""}`).join(" ").toLowerCase();
}

function element(name, text) {
  return Object.assign(document.createElement(name), { textContent: text });
}

function fill(td, cell, index) {
  td.dataset.column = columns[index];
  if (typeof cell === "number") {
    td.append((signed && cell > 0 ? "+" : "") + cell.toFixed(2));
  } else if (typeof cell === "string") {
    td.append(cell);
    if (index === 0) Object.assign(td, { className: "id", title: cell });
    else td.dataset.effect = cell;
  } else {
    td.className = "prose";
    if (cell.tag) td.appendChild(element("b", cell.tag)).dataset.effect = cell.tag;
    cell.pieces.forEach((piece, n) => td.append(n % 2 ? element("mark", piece) : piece));
    if (cell.below) td.append(element("small", cell.below));
  }
}

function show() {
  const wanted = byId("search").value.toLowerCase();
  const tag = byId("tag").value;
  const found = rows.filter((row) => row.text.includes(wanted) && (!tag || row.tags.includes(tag)));
  const body = byId("rows").tBodies[0];
  body.replaceChildren();
  for (const row of found.slice(0, limit)) {
    const line = body.insertRow();
    row.cells.forEach((cell, index) => fill(line.insertCell(), cell, index));
  }
  byId("count").textContent = `${found.length} of ${rows.length} rows`;
  byId("more").hidden = found.length <= limit;
}

function sortBy(th, index) {
  const sign = th.ariaSort === "ascending" ? -1 : 1;
  for (const other of th.parentNode.children) other.ariaSort = null;
  th.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((one, other) => {
    const [a, b] = [plain(one.cells[index]), plain(other.cells[index])];
    return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  show();
}

columns.forEach((name, index) => {
  const th = byId("rows").tHead.rows[0].appendChild(element("th", ""));
  th.appendChild(element("button", name)).onclick = () => sortBy(th, index);
});
for (const tag of [...new Set(rows.flatMap((row) => row.tags))].filter(Boolean).sort()) {
  byId("tag").add(new Option(tag, tag));
}
byId("search").oninput = byId("tag").onchange = () => { limit = PAGE; show(); };
byId("more").onclick = () => { limit += 4 * PAGE; show(); };
show();
