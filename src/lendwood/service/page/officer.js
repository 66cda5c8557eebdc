// The officer's page. Text from the model or the user is only ever set as text, never as markup.

const TYPING_PAUSE_MS = 150;
const BARS = 8;
const LEVELS = { approve: "good", refer: "warning", refuse: "alarm" };

const byId = (id) => document.getElementById(id);
const words = JSON.parse(byId("words").textContent);
const lang = document.documentElement.dataset.lang;
const t = (key, values = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const rounded = (value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);

const fields = new Map(); // by column name: the column, and its `input`
let model;
let token = "";
let latestRequest = 0;
let shown = null; // the values and the PD on show
let beforeEdit = null; // the same, from before the field in hand was changed
let typing;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(id, text, level = "") {
  Object.assign(byId(id), { textContent: text, className: level, hidden: false });
}

async function call(path, options = {}) {
  const headers = { "X-Lendwood-Page": "1", ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    return await fetch(path, { ...options, headers });
  } catch {
    return Response.json({ detail: t("unreachable") }, { status: 503 });
  }
}

async function start() {
  const response = await call(`model?lang=${lang}`);
  byId("sign-in").hidden = response.ok;
  if (!response.ok) {
    if (token) say("token-text", t("token_wrong"), "alarm");
    return;
  }
  model = await response.json();
  const about = t("about_model", { id: model.model_id, months: model.horizon });
  byId("about").textContent = model.anchored ? about : `${about} · ${t("not_anchored_short")}`;
  byId("horizon").textContent = t("months", { count: model.horizon });
  byId("cutoff").textContent = t("refused_from", { cutoff: percent(model.cutoff) });
  const groups = [...new Set(model.columns.map((column) => column.group))];
  byId("fields").replaceChildren(...groups.map((group) => fieldset(group, groups.length > 1)));
  document.querySelector("main").hidden = false;
}

function fieldset(group, titled) {
  const labels = model.columns.filter((column) => column.group === group).map(field);
  return make("fieldset", {}, titled ? make("legend", {}, group) : "", ...labels);
}

function field(column) {
  const hint = t("typical", { value: rounded(column.typical) });
  const options = ["", ...column.levels].map((level) => new Option(level, level));
  const input = column.levels.length
    ? make("select", { title: hint }, ...options)
    : make("input", { placeholder: hint, title: hint });
  input.dataset.column = column.name;
  fields.set(column.name, { ...column, input });
  return make("label", {}, column.label, input);
}

function typed({ input, levels }) {
  return (levels.length ? input.value : input.value.trim()) || null;
}

async function score() {
  const request = ++latestRequest;
  const values = Object.fromEntries([...fields].map(([name, each]) => [name, typed(each)]));
  if (Object.values(values).every((value) => value === null)) {
    showProblem({ detail: t("waiting") }, "");
    return;
  }
  const response = await call(`score?lang=${lang}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(values),
  });
  const answer = await response.json();
  if (request !== latestRequest) return;
  if (!response.ok) showProblem(answer, "alarm");
  else if (answer.pd === null) showProblem({ detail: t("no_pd") }, "");
  else showResult(answer, values);
}

function markFaults(names) {
  for (const [name, { input }] of fields) input.setAttribute("aria-invalid", names.includes(name));
}

// No result stays on show beside values that it was not computed from.
function showProblem({ detail, fields: names = [] }, level) {
  const labels = names.map((name) => fields.get(name).label).join(", ");
  say("message", labels ? t("not_a_number", { fields: labels }) : detail, level);
  markFaults(names);
  byId("result").hidden = true;
}

function showResult(answer, values) {
  shown = { values, pd: answer.pd };
  markFaults([]);
  const place = model.grades.indexOf(answer.grade) + 1;
  byId("pd").textContent = percent(answer.pd);
  byId("grade").textContent = answer.grade;
  byId("grade-place").textContent = t("grade_place", { place, count: model.grades.length });
  byId("decision").textContent = t(answer.decision);
  byId("verdict").className = LEVELS[answer.decision];
  const decisive = answer.decisive.map((name) => fields.get(name).label).join(", ");
  byId("hangs-on").textContent = decisive && t("hangs_on", { fields: decisive });
  byId("effect").textContent = effect();
  byId("flags").replaceChildren(...flagLines(answer.doubts));
  byId("reasons").replaceChildren(...answer.reasons.map((text) => make("li", {}, text)));
  byId("no-reasons").hidden = answer.reasons.length > 0;
  byId("chart").replaceChildren(...bars(answer.contributions));
  byId("message").hidden = true;
  byId("result").hidden = false;
}

function effect() {
  if (!beforeEdit) return "";
  const changed = [...fields.values()].filter(({ name }) => beforeEdit.values[name] !== shown.values[name]);
  if (changed.length !== 1) return "";
  const [{ name, label }] = changed;
  const [before, after] = [beforeEdit, shown].map(({ values }) => values[name] ?? t("blank"));
  return t("effect", { field: label, before, after, then: percent(beforeEdit.pd), now: percent(shown.pd) });
}

function flagLines(doubts) {
  const labels = new Map();
  for (const [name, doubt] of Object.entries(doubts)) {
    labels.set(doubt, [...(labels.get(doubt) ?? []), fields.get(name)?.label ?? name]);
  }
  return [...labels].map(([doubt, names]) => {
    const badge = make("span", { className: "badge warning" }, t("flag"));
    return make("li", {}, badge, make("span", {}, make("b", {}, t(`flags.${doubt}`)), ` · ${names.join(", ")}`));
  });
}

function bars(contributions) {
  const parts = Object.entries(contributions).filter(([, part]) => Math.abs(part) > 1e-9);
  const largest = parts.sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).slice(0, BARS);
  return largest.flatMap(([name, part]) => {
    const width = 50 * Math.abs(part / largest[0][1]);
    const bar = make("i", { className: part > 0 ? "red" : "blue" });
    Object.assign(bar.style, { width: `${width}%`, marginLeft: `${part > 0 ? 50 : 50 - width}%` });
    const { label } = fields.get(name);
    const figure = `${part > 0 ? "+" : "−"}${Math.abs(part).toFixed(2)}`;
    return [make("span", { title: label }, label), make("div", {}, bar), make("b", {}, figure)];
  });
}

function setAll(valueOf) {
  for (const each of fields.values()) each.input.value = valueOf(each);
  shown = beforeEdit = null;
  score();
}

async function upload() {
  const [file] = byId("file").files;
  const body = new FormData();
  body.append("file", file);
  say("upload-status", t("scoring", { name: file.name }), "note");
  const query = new URLSearchParams({ lang, skip_bad_rows: byId("skip").checked });
  for (const { name, value } of byId("reading").elements) if (value) query.set(name, value);
  const response = await call(`score/file?${query}`, { method: "POST", body });
  byId("file").value = ""; // so that the same file can be chosen again once it is corrected
  if (!response.ok) {
    say("upload-status", t("upload_failed", await response.json()), "alarm");
    return;
  }
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  const account = JSON.parse(response.headers.get("X-Lendwood-Account"));
  const isWhole = !account.skipped && !account.sheets_left;
  say("upload-status", [t("downloaded", { name }), ...account.notes].join("\n"), isWhole ? "good" : "warning");
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
  start();
});
byId("applicant").addEventListener("submit", (event) => event.preventDefault());
byId("fields").addEventListener("focusin", () => (beforeEdit = shown));
byId("fields").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(score, TYPING_PAUSE_MS);
});
byId("fill").addEventListener("click", () => setAll((each) => each.input.value || rounded(each.typical)));
byId("clear").addEventListener("click", () => setAll(() => ""));
byId("choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", upload);
start();
