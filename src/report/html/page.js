"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
/** @type {(id: string) => any} */
const $ = (id) => document.getElementById(id);
const ROW = 22, TOP = 18; // The height of a lane, and of the ruler above the lanes.
const INLINE = 44; // A value whose text is at most this long needs no tree.
const MAX_PARTS = 300, MAX_GRID = 24;

let story, lanes, column, cursor;
let current = 0, shownFile = null, marked = [];
const toggled = new Map(); // The nodes of the tree that the reader opened or closed, by path.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function inLane(node, lane) {
  node.classList.add("laned");
  node.style.setProperty("--hue", (260 + 137.5 * lanes.indexOf(lane)) % 360);
  return node;
}

function reveal(node, panel) {
  const top = node.offsetTop - panel.scrollTop;
  if (top < 20 || top > panel.clientHeight - 60) panel.scrollTop = node.offsetTop - panel.clientHeight / 3;
}

// Values are numbers into `data.values`, and equal values have equal numbers.

const isScalar = (id) => typeof data.values[id] === "string";
const entries = (id) => (id === undefined || isScalar(id) ? [] : data.values[id].keys.map((key, i) => [key, data.values[id].parts[i]]));
const texts = new Map();

function text(id) {
  if (isScalar(id)) return data.values[id];
  if (!texts.has(id)) {
    const each = (show, separator = ", ") => entries(id).map(([key, part]) => show(key, text(part))).join(separator);
    texts.set(id, {
      set: () => `{${each((_, part) => part)}}`,
      sequence: () => `<<${each((_, part) => part)}>>`,
      record: () => `[${each((key, part) => `${text(key).slice(1, -1)} ↦ ${part}`)}]`,
      function: () => `(${each((key, part) => `${text(key)} :> ${part}`, " @@ ")})`,
    }[data.values[id].kind]());
  }
  return texts.get(id);
}

// The rows, columns and cells of a function of two arguments, whether nested or over pairs.
function grid(id) {
  if (id === undefined || isScalar(id) || data.values[id].kind === "set") return null;
  const isPair = (key) => data.values[key].kind === "sequence" && data.values[key].keys.length === 2;
  const isRow = (part) => !isScalar(part) && data.values[part].kind !== "set";
  const all = entries(id);
  let cells = [];
  if (all.every(([key]) => isPair(key))) cells = all.map(([key, part]) => [...data.values[key].parts, part]);
  else if (all.every(([, part]) => isRow(part))) cells = all.flatMap(([row, part]) => entries(part).map((cell) => [row, ...cell]));
  const [rows, columns] = [0, 1].map((axis) => [...new Set(cells.map((cell) => cell[axis]))]);
  const fits = (axis) => axis.length > 1 && axis.length <= MAX_GRID;
  const full = cells.length === all.length * columns.length || cells.length === all.length;
  if (!fits(rows) || !fits(columns) || !full || cells.some((cell) => text(cell[2]).length > 20)) return null;
  return { rows, columns, cells: new Map(cells.map(([row, col, part]) => [`${row} ${col}`, part])) };
}

function table({ rows, columns, cells }, old) {
  const heading = (key) => element("th", "", text(key).replace(/^"(.*)"$/, "$1"));
  const cell = (place) => {
    const before = old?.cells.get(place), now = cells.get(place);
    const node = element("td", old && before !== now ? "changed" : "", now === undefined ? "" : text(now));
    if (before !== undefined && before !== now) node.title = `was ${text(before)}`;
    return node;
  };
  const body = rows.map((row) => element("tr", "", heading(row), ...columns.map((col) => cell(`${row} ${col}`))));
  return element("div", "", element("table", "", element("tr", "", element("th"), ...columns.map(heading)), ...body));
}

// `old` is the value in the state before, and undefined where there was none.
function tree(label, id, old, path, depth) {
  const key = label ? [element("span", "key", label)] : [];
  const mark = old === undefined ? "added" : old === id ? "" : "changed";
  const value = data.values[id], cells = grid(id), size = entries(id).length;
  const isTable = depth === 0 && size > 1 && value.kind !== "set";
  if (!cells && !isTable && (size === 0 || text(id).length <= (label ? INLINE : 2 * INLINE))) {
    const was = mark === "changed" && text(old).length <= INLINE ? [element("del", "", text(old))] : [];
    return element("div", "row", ...key, element("span", mark, text(id)), ...was);
  }
  const node = element("details", "", element("summary", "", ...key, element("span", `hint ${mark}`, `${value.kind} of ${size}`)));
  const fill = () => node.append(...(cells ? [table(cells, grid(old))] : parts(id, old, path, depth)));
  node.open = toggled.get(path) ?? (mark !== "" || (depth < 2 && size <= 12));
  if (node.open) fill();
  node.firstChild.addEventListener("click", () => {
    toggled.set(path, !node.open);
    if (node.children.length === 1) fill();
  });
  return node;
}

function parts(id, old, path, depth) {
  const kind = data.values[id].kind, before = new Map(entries(old)), now = new Map(entries(id));
  const label = (key) => (kind === "set" ? "" : kind === "record" ? text(key).slice(1, -1) : `[${text(key)}]`);
  const shown = [...now].filter(([key, part], index) => index < MAX_PARTS || before.get(key) !== part).slice(0, 2 * MAX_PARTS);
  const rows = shown.map(([key, part]) => tree(label(key), part, before.get(key), `${path} ${key}`, depth + 1));
  const gone = data.values[old]?.kind === kind ? [...before].filter(([key]) => !now.has(key)) : [];
  rows.push(...gone.map(([key, part]) => element("div", "row", element("del", "", `${label(key)} ${text(part)}`))));
  if (shown.length < now.size) rows.push(element("div", "row hint", `and ${now.size - shown.length} more`));
  return rows;
}

// The source

const KEYWORDS = "MODULE EXTENDS CONSTANTS? VARIABLES? ASSUME THEOREM INSTANCE WITH LOCAL RECURSIVE LET IN IF THEN ELSE CASE OTHER CHOOSE " +
  "EXCEPT UNCHANGED ENABLED SUBSET UNION DOMAIN algorithm process procedure macro define variables? begin end fair while do if then " +
  "else elsif either or with await when goto call return skip assert print";
const TOKEN = new RegExp(`("(?:[^"\\\\]|\\\\.)*")|(\\\\\\*.*|\\(\\*.*\\*\\))|\\b(${KEYWORDS.replaceAll(" ", "|")})\\b`);

function sourceLine(line, index) {
  const kinds = ["", "string", "comment", "keyword"];
  const tokens = line.split(TOKEN).flatMap((token, i) => (token ? [i % 4 ? element("span", kinds[i % 4], token) : token] : []));
  return element("div", "", element("span", "number", index + 1), element("span", "", ...tokens), element("span", "markers"));
}

function showSource(frame, following) {
  const upcoming = (frame.positions.length ? frame.positions : [following]).filter((role) => role?.line);
  const focus = frame.step?.line ? frame.step : upcoming[0];
  for (const line of marked) {
    line.className = "";
    line.lastChild.replaceChildren();
  }
  marked = [];
  if (!focus) return;
  if (shownFile !== focus.file) {
    shownFile = focus.file;
    $("file").textContent = data.files[shownFile].name;
    $("source").replaceChildren();
    data.files[shownFile].text.split(/\r?\n/).forEach((line, index) => $("source").append(sourceLine(line, index)));
  }
  const mark = (role, lineClass, markerClass, words) => {
    const line = $("source").children[role.line - 1];
    inLane(line, role.lane).classList.add(lineClass);
    line.lastChild.append(inLane(element("span", markerClass, words), role.lane));
    marked.push(line);
  };
  const who = (role) => (frame.positions.length ? role.lane : role.title);
  if (focus === frame.step) mark(focus, "ran", "marker past", `${who(focus)} just ran`);
  upcoming.filter((role) => role.file === shownFile).forEach((role) => mark(role, "next", "marker", `◂ ${who(role)}`));
  reveal($("source").children[focus.line - 1], $("source"));
}

// The timeline and the list of steps

function drawTimeline() {
  const steps = [...story.frames.map((frame) => frame.step), ...(story.closing ? [story.closing] : [])];
  const repeats = story.stutters ? story.frames.length - 1 : story.loop;
  $("lanes").replaceChildren(...lanes.map((lane) => inLane(element("div", "", lane), lane)));
  column = Math.max(26, Math.min(130, ($("track").clientWidth - 12) / (steps.length + story.stutters)));
  const width = column * (steps.length + story.stutters), height = TOP + ROW * lanes.length + (repeats === null ? 2 : 18);
  const x = (index) => column * (index + 0.5), y = (lane) => TOP + ROW * (lanes.indexOf(lane) + 0.5);
  const svg = shape("svg", { width: width + 2, height }, ...lanes.map((lane) => shape("line", { x1: 0, x2: width, y1: y(lane), y2: y(lane) })));
  if (repeats !== null) {
    const words = story.stutters ? "↻ stutters" : `↻ back to ${repeats + 1}`;
    svg.append(shape("rect", { class: "loop", x: x(repeats) + 12, y: 1, width: width - x(repeats) - 12, height: height - 2, rx: 6 }));
    svg.append(shape("text", { class: "loop-name", x: x(repeats) + 18, y: height - 6 }, words));
  }
  cursor = shape("rect", { class: "cursor", y: 1, width: 24, height: TOP + ROW * lanes.length, rx: 6 });
  svg.append(cursor, shape("polyline", { points: steps.flatMap((step, index) => (step ? [x(index), y(step.lane)] : [])).join(" ") }));
  steps.forEach((step, index) => {
    svg.append(shape("text", { x: x(index), y: 13 }, index < story.frames.length ? index + 1 : story.loop + 1));
    if (step) svg.append(inLane(shape("circle", { cx: x(index), cy: y(step.lane), r: 6.5 }, shape("title", {}, step.title)), step.lane));
  });
  svg.addEventListener("click", (event) => show(Math.floor((event.clientX - svg.getBoundingClientRect().left) / column)));
  $("track").replaceChildren(svg);
}

function listSteps() {
  const item = (number, name, index, className) => {
    const node = element("li", className, element("span", "number", number), name);
    node.addEventListener("click", () => show(index));
    return node;
  };
  const name = (step) => (step ? inLane(element("span", "name", step.title), step.lane) : story.start);
  $("steps").replaceChildren();
  story.frames.forEach((frame, index) => $("steps").append(item(index + 1, name(frame.step), index, index > (story.loop ?? Infinity) ? "looping" : "")));
  if (story.closing) $("steps").append(item("↻", `${story.closing.title}, back to ${story.loop + 1}`, story.frames.length, "looping ending"));
  if (story.stutters) $("steps").append(item("↻", "stutters for ever", story.frames.length - 1, "looping ending"));
}

// One past the last state is the step that closes the loop.
function show(wanted) {
  const last = story.frames.length - 1, closes = wanted > last && story.closing !== null;
  if (last < 0) return;
  current = closes ? story.loop : Math.max(0, Math.min(last, wanted));
  const frame = closes ? { ...story.frames[current], step: story.closing } : story.frames[current];
  const before = new Map(story.frames[closes ? last : Math.max(0, current - 1)].variables);
  $("variables").replaceChildren(...frame.variables.map(([name, id]) => tree(name, id, before.get(name), name, 0)));
  $("state-title").textContent = frame.step ? `State ${current + 1}, after ${frame.step.title}` : story.start;
  $("counter").textContent = `state ${current + 1} of ${last + 1}`;
  $("first").disabled = $("back").disabled = current === 0;
  $("last").disabled = current === last;
  $("forward").disabled = current === last && !story.closing;
  $("steps").querySelector(".current")?.classList.remove("current");
  $("steps").children[current].classList.add("current");
  reveal($("steps").children[current], $("steps"));
  showSource(frame, current < last ? story.frames[current + 1].step : story.closing);
  const track = $("track"), centre = column * (current + 0.5);
  cursor.setAttribute("x", centre - 12);
  if (Math.abs(centre - track.scrollLeft - track.clientWidth / 2) > track.clientWidth / 2 - column / 2) track.scrollLeft = centre - track.clientWidth / 2;
}

function openStory(index) {
  story = data.stories[index] ?? { frames: [], explanation: [] };
  const bare = story.frames.length === 0;
  const properties = data.properties.map((row) => `${row.name}: ${[row.status, row.engine, row.extent].filter(Boolean).join(", ")}`);
  const blocks = [...story.explanation, ...data.notes, properties.join("\n")];
  $("why").replaceChildren(...blocks.map((block) => element("pre", block.includes("╭─") ? "" : "prose", block)));
  $("why-title").textContent = story.explanation.length ? "Why" : "Properties";
  document.querySelector("main").classList.toggle("bare", bare);
  for (const id of ["timeline", "steps-panel", "source-panel", "state-panel", "first", "back", "counter", "forward", "last"]) $(id).hidden = bare;
  if (bare) return;
  const roles = [...story.frames[0].positions, ...story.frames.map((frame) => frame.step), story.closing];
  lanes = [...new Set(roles.filter(Boolean).map((role) => role.lane))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  drawTimeline();
  listSteps();
  show(Number(location.hash.slice(1)) - 1 || 0);
}

const moves = { first: () => 0, back: () => current - 1, forward: () => current + 1, last: () => story.frames.length - 1 };
const keys = { Home: "first", ArrowLeft: "back", ArrowUp: "back", k: "back", ArrowRight: "forward", ArrowDown: "forward", j: "forward", End: "last" };
for (const [id, move] of Object.entries(moves)) $(id).addEventListener("click", () => show(move()));
document.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(keys, event.key) || event.altKey || event.ctrlKey || event.metaKey || event.target === $("stories")) return;
  event.preventDefault();
  show(moves[keys[event.key]]());
});
window.addEventListener("resize", () => {
  if (story.frames.length === 0) return;
  drawTimeline();
  show(current);
});

document.title = `${data.name}: ${data.headline}`;
$("module").textContent = data.name;
$("headline").textContent = data.headline;
$("badge").textContent = $("badge").className = data.verdict;
$("stories").append(...data.stories.map((each) => element("option", "", each.title)));
$("stories").hidden = data.stories.length < 2;
$("stories").addEventListener("change", () => openStory($("stories").selectedIndex));
openStory(0);
