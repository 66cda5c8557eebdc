// The officer's page. Text from the model or the user is only ever set as text, never as markup.

const TYPING_PAUSE_MS = 150;
const PATIENCE_MS = 15_000;
const DRAFT = "lendwood-draft"; // kept for this tab only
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
let assumed = new Set(); // the columns whose figures were filled in, not given

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(id, text, level = "") {
  Object.assign(byId(id), { textContent: text, className: level, hidden: false });
}

// Whatever goes wrong on the way, as when a proxy answers in HTML, the service is out of reach.
async function call(path, options = {}, read = (response) => response.json()) {
  const headers = { "X-Lendwood-Page": "1", ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options, headers });
    if (response.headers.has("X-Model-Id")) {
      const body = await (response.ok ? read(response) : response.json());
      return { ok: response.ok, status: response.status, headers: response.headers, body };
    }
  } catch {
    // as below
  }
  return { ok: false, isOutage: true, body: { detail: t("unreachable") } };
}

async function start() {
  const response = await call(`model?lang=${lang}`);
  byId("sign-in").hidden = response.status !== 401;
  byId("outage").hidden = response.ok || response.status === 401;
  document.querySelector("main").hidden = !response.ok;
  if (!response.ok) {
    byId("outage-text").textContent = response.body.detail;
    if (token) say("token-text", t("token_wrong"), "alarm");
    return;
  }
  model = response.body;
  fields.clear();
  shown = beforeEdit = null;
  const about = t("about_model", { id: model.model_id, months: model.horizon });
  byId("about").textContent = model.anchored ? about : `${about} · ${t("not_anchored_short")}`;
  byId("horizon").textContent = t("months", { count: model.horizon });
  byId("cutoff").textContent = t("refused_from", { cutoff: percent(model.cutoff) });
  const groups = [...new Set(model.columns.map((column) => column.group))];
  byId("fields").replaceChildren(...groups.map((group) => fieldset(group, groups.length > 1)));
  const draft = JSON.parse(sessionStorage.getItem(DRAFT)) ?? { firm: "", values: [], assumed: [] };
  const values = new Map(draft.values);
  byId("firm").value = draft.firm;
  assumed = new Set(draft.assumed.filter((name) => fields.has(name)));
  setAll(({ name }) => values.get(name) ?? "");
}

function keepDraft() {
  const values = [...fields].map(([name, { input }]) => [name, input.value]);
  sessionStorage.setItem(DRAFT, JSON.stringify({ firm: byId("firm").value, values, assumed: [...assumed] }));
}

// No result stays on show beside values that it was not computed from.
function changed(pause = 0) {
  latestRequest++;
  keepDraft();
  for (const [name, { input }] of fields) input.parentElement.dataset.mark = assumed.has(name) ? t("assumed") : "";
  showProblem({ detail: t("working") });
  clearTimeout(typing);
  typing = setTimeout(score, pause);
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
  const request = latestRequest;
  const values = Object.fromEntries([...fields].map(([name, each]) => [name, typed(each)]));
  if (Object.values(values).every((value) => value === null)) {
    showProblem({ detail: t("waiting") });
    return;
  }
  const response = await call(`score?lang=${lang}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(values),
  });
  if (request !== latestRequest) return;
  if (response.isOutage) showProblem(response.body, "alarm", true);
  else if (response.status === 401 || response.headers.get("X-Model-Id") !== model.model_id) start();
  else if (!response.ok) showProblem(response.body, "alarm");
  else if (response.body.pd === null) showProblem({ detail: t("no_pd") });
  else showResult(response.body, values);
}

function markFaults(names) {
  for (const [name, { input }] of fields) input.setAttribute("aria-invalid", names.includes(name));
}

const labelsOf = (names) => [...names].map((name) => fields.get(name)?.label ?? name).join(", ");

function showProblem({ detail, fields: names = [] }, level = "", canRetry = false) {
  const text = names.length ? t("not_a_number", { fields: labelsOf(names) }) : detail;
  say("message", text, level);
  say("brief", text, level || "note");
  markFaults(names);
  byId("retry").hidden = !canRetry;
  byId("result").hidden = true;
}

function showResult(answer, values) {
  shown = { values, pd: answer.pd };
  markFaults([]);
  const place = model.grades.indexOf(answer.grade) + 1;
  byId("pd").textContent = percent(answer.pd);
  byId("grade").textContent = answer.grade;
  byId("grade-place").textContent = t("grade_place", { place, count: model.grades.length });
  const decision = assumed.size && answer.decision === "approve" ? "refer" : answer.decision;
  byId("decision").textContent = t(decision);
  byId("verdict").className = LEVELS[decision];
  say("brief", `${t(decision)} · ${percent(answer.pd)} · ${answer.grade}`, LEVELS[decision]);
  byId("assumed").textContent = assumed.size ? t("assumed_text", { count: assumed.size }) : "";
  const time = new Date().toLocaleString(document.documentElement.lang, { dateStyle: "long", timeStyle: "short" });
  byId("record").textContent = t("record", { time, id: answer.model_id });
  const decisive = labelsOf(answer.decisive);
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
  const edited = [...fields.values()].filter(({ name }) => beforeEdit.values[name] !== shown.values[name]);
  if (edited.length !== 1) return "";
  const [{ name, label }] = edited;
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
  changed();
}

function fillTypical() {
  for (const [name, each] of fields) if (typed(each) === null) assumed.add(name);
  setAll((each) => typed(each) ?? rounded(each.typical));
}

function clear() {
  assumed.clear();
  byId("firm").value = "";
  setAll(() => "");
}

// Returns the file's name, or null once it has said why there is none.
function download({ ok, headers, body }) {
  if (!ok) {
    say("upload-status", t("upload_failed", body), "alarm");
    return null;
  }
  const name = decodeURIComponent(headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(body);
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  return name;
}

const asFile = (response) => response.blob();

async function upload() {
  const [file] = byId("file").files;
  const body = new FormData();
  body.append("file", file);
  say("upload-status", t("scoring", { name: file.name }), "note");
  const query = new URLSearchParams({ lang, skip_bad_rows: byId("skip").checked });
  for (const { name, value } of byId("reading").elements) if (value) query.set(name, value);
  const response = await call(`score/file?${query}`, { method: "POST", body, signal: null }, asFile);
  byId("file").value = ""; // so that the same file can be chosen again once it is corrected
  const name = download(response);
  if (!name) return;
  const account = JSON.parse(response.headers.get("X-Lendwood-Account"));
  const isWhole = !account.skipped && !account.referred && !account.sheets_left;
  say("upload-status", [t("downloaded", { name }), ...account.notes].join("\n"), isWhole ? "good" : "warning");
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token = byId("token").value.trim();
  start();
});
byId("applicant").addEventListener("submit", (event) => event.preventDefault());
byId("fields").addEventListener("focusin", () => (beforeEdit = shown));
byId("fields").addEventListener("input", ({ target }) => {
  assumed.delete(target.dataset.column);
  changed(TYPING_PAUSE_MS);
});
byId("firm").addEventListener("input", keepDraft);
byId("fill").addEventListener("click", fillTypical);
byId("clear").addEventListener("click", clear);
byId("retry").addEventListener("click", () => changed());
byId("reconnect").addEventListener("click", start);
byId("print").addEventListener("click", () => print());
byId("template").addEventListener("click", async () => download(await call("template", {}, asFile)));
byId("choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", upload);
start();
