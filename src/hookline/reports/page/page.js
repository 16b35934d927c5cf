// Filters, the list of events and the detail. Anyone's text enters the page only as a text node.

const ROW = 30;
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const { lanes, items } = JSON.parse($("#data").textContent);
const filters = { hidden: new Set(), rule: "" };
let shown = [];

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

const mark = (item) => element("i", { class: `mark ${item.kind}` });
const badge = (outcome) => element("span", { class: "outcome", "data-outcome": outcome }, outcome);
const folded = (text) => text.normalize("NFKC").toLowerCase();
const filesIn = (count) => `${count.toLocaleString("en")} ${count === 1 ? "file" : "files"}`;
const countOf = ({ files, more }) => element("small", {}, filesIn(files.length + more));

function searchable({ name, text, outcome, rules, changes, facts, lane }) {
  const said = rules.flatMap((rule) => [rule.name, rule.message]);
  const changed = changes?.files.map(({ kind, path }) => `${kind} ${path}`) ?? [];
  return folded([name, text, outcome, lanes[lane].session, ...said, ...changed, ...Object.values(facts)].join("\n"));
}

function applyFilters() {
  const words = folded($("#search").value).split(/\s+/).filter(Boolean);
  const who = $("#who").value;
  const chosen = new Set(lanes.filter((lane) => !who || who === lane.agent || who === String(lane.index)));
  shown = items.filter((item) =>
    chosen.has(lanes[item.lane])
    && !filters.hidden.has(item.kind)
    && (!filters.rule || item.rules.some((rule) => rule.name === filters.rule))
    && words.every((word) => (item.searchable ??= searchable(item)).includes(word)));
  for (const lane of lanes) lane.shown = [];
  for (const item of shown) lanes[item.lane].shown.push(item);
  timeline.show([...chosen]);
  for (const row of all("#files [data-search]")) {
    const isTheirs = row.dataset.lanes.split(" ").some((index) => chosen.has(lanes[index]));
    row.hidden = !isTheirs || !words.every((word) => folded(row.dataset.search).includes(word));
  }
  const [part, whole] = [shown.length.toLocaleString("en"), items.length.toLocaleString("en")];
  $("#matches").textContent = (part === whole ? whole : `${part} of ${whole}`) + (filters.rule && `, rule ${filters.rule}`);
  $("#list > div").style.height = `${shown.length * ROW}px`;
  select(shown.includes(timeline.selected) ? timeline.selected : shown[0]);
}

/** Only the rows in view exist. */
function drawList() {
  const list = $("#list");
  const first = Math.max(0, Math.floor(list.scrollTop / ROW) - 5);
  const rows = shown.slice(first, first + list.clientHeight / ROW + 12).map((item, offset) => {
    const [index, lane] = [first + offset, lanes[item.lane]];
    const place = { id: `row-${index}`, style: `top: ${index * ROW}px`, "aria-posinset": index + 1, "aria-setsize": shown.length };
    const row = element("div", { class: "row", role: "option", "aria-selected": item === timeline.selected, ...place },
      mark(item),
      element("span", { class: "muted" }, secondOf(item.time)),
      element("span", { class: `who ${lane.colour}` }, lane.short),
      element("span", { class: "what" }, element("b", {}, item.name), element("code", {}, item.text.slice(0, 300))),
      element("span", { class: "result" }, item.changes && countOf(item.changes), item.outcome !== "pass" && badge(item.outcome)));
    row.addEventListener("click", () => select(item));
    return row;
  });
  list.firstElementChild.replaceChildren(...rows);
}

function changedFiles(changes) {
  const { files, more, sure, id } = changes;
  return element("div", { class: "changes" },
    element("h4", {}, "Changes", countOf(changes)),
    element("ul", {}, ...files.map(({ kind, path }) => element("li", {}, badge(kind), element("code", {}, path)))),
    more && element("p", { class: "muted" }, `And ${filesIn(more)} more.`),
    !sure && element("p", { class: "muted" }, "The user or another session may have made some of these changes."),
    element("p", {}, "To take the call back: ", element("code", { class: "undo" }, `hookline undo --id ${id}`)));
}

function drawDetail(item) {
  if (!item) return $("#detail").replaceChildren(element("p", { class: "muted" }, "No event matches."));
  const lane = lanes[item.lane];
  const facts = {
    ...item.facts,
    when: `${dateOf(item.time)}, ${secondOf(item.time)}${item.seconds ? `, for ${lengthOf(item.seconds)}` : ""}`,
    session: `${lane.title} ${lane.session}`,
    ...(item.ms && { "time in hooks": lengthOf(item.ms / 1000) }),
  };
  const text = (content) => (content ? [element("pre", {}, content)] : []);
  $("#detail").replaceChildren(
    element("h3", {}, mark(item), item.name, badge(item.outcome)),
    ...text(item.text),
    ...(item.changes ? [changedFiles(item.changes)] : []),
    ...item.rules.flatMap((rule) => [
      element("h4", {}, element("small", {}, "Rule"), rule.name, badge(rule.outcome), element("small", {}, lengthOf(rule.ms / 1000))),
      ...text(rule.message),
    ]),
    element("dl", {}, ...Object.entries(facts).flatMap(([name, value]) => [
      element("dt", {}, name.replaceAll("_", " ")),
      element("dd", {}, value),
    ])));
}

function select(item) {
  const [list, index] = [$("#list"), shown.indexOf(item)];
  timeline.select(item);
  const below = index * ROW - list.scrollTop;
  if (below < 0 || below + ROW > list.clientHeight) list.scrollTop = (index - 4) * ROW;
  list.setAttribute("aria-activedescendant", item ? `row-${index}` : "");
  drawList();
  drawDetail(item);
}

function step(among, by) {
  const index = Math.min(Math.max(among.indexOf(timeline.selected) + by, 0), among.length - 1);
  if (among.length) select(among[index]);
}

function changeLane(by) {
  const { selected } = timeline;
  const busy = timeline.lanes.filter((lane) => lane.shown.length);
  const next = selected && busy[busy.indexOf(lanes[selected.lane]) + by];
  const distance = (item) => Math.abs(item.at - selected.at);
  if (next) select(next.shown.reduce((best, item) => (distance(item) < distance(best) ? item : best)));
}

function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input, select")) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function listen() {
  const inLane = (by) => () => step(lanes[timeline.selected?.lane]?.shown ?? [], by);
  const inList = (by) => () => step(shown, by);
  const [zoomIn, zoomOut, fit] = [() => timeline.zoom(2), () => timeline.zoom(0.5), () => timeline.fit()];
  onKeys($("#lanes"), {
    ArrowLeft: inLane(-1), ArrowRight: inLane(1), Home: inLane(-Infinity), End: inLane(Infinity),
    ArrowUp: () => changeLane(-1), ArrowDown: () => changeLane(1),
  });
  onKeys($("#list"), {
    ArrowUp: inList(-1), ArrowDown: inList(1), PageUp: inList(-10), PageDown: inList(10),
    Home: inList(-Infinity), End: inList(Infinity),
  });
  onKeys(document.body, { "/": () => $("#search").focus(), "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit });
  for (const [id, action] of Object.entries({ in: zoomIn, out: zoomOut, fit })) $(`#${id}`).addEventListener("click", action);
  $("#list").addEventListener("scroll", drawList);
  $("#search").addEventListener("input", applyFilters);
  $("#who").addEventListener("change", applyFilters);
  for (const chip of all("[data-kind]")) {
    chip.addEventListener("click", () => {
      const wasHidden = filters.hidden.delete(chip.dataset.kind);
      if (!wasHidden) filters.hidden.add(chip.dataset.kind);
      chip.ariaPressed = wasHidden;
      applyFilters();
    });
  }
  for (const button of all("[data-rule]")) {
    button.addEventListener("click", () => {
      filters.rule = filters.rule === button.dataset.rule ? "" : button.dataset.rule;
      for (const other of all("[data-rule]")) other.ariaPressed = other.dataset.rule === filters.rule;
      applyFilters();
    });
  }
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => timeline.readColours());
  $("#theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : system.matches) ? "light" : "dark";
    timeline.readColours();
  });
}

function describePeriod() {
  const [start, end] = [items[0].time, timeline.axis.stretches.at(-1).end];
  const lastDay = dateOf(start) === dateOf(end) ? "" : `${dateOf(end)}, `;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  $("#period").textContent = `${dateOf(start)}, ${secondOf(start)} to ${lastDay}${secondOf(end)} (${zone})`;
  $("#overlap").textContent = lengthOf(timeline.overlaps.reduce((sum, { start, end }) => sum + end - start, 0));
}

for (const [index, own] of Map.groupBy(items, (item) => item.lane)) lanes[index].stretches = stretchesOf(own);
for (const time of all("time")) time.textContent = `${dayOf(time.dataset.time)} ${secondOf(time.dataset.time)}`;
const timeline = new Timeline($("#lanes"), items, select);
listen();
applyFilters();
if (items.length) {
  describePeriod();
  // Open on what is most likely to have brought the reader here.
  select(items.findLast((item) => item.kind === "loop") ?? items.findLast((item) => item.kind === "block") ?? items[0]);
}
