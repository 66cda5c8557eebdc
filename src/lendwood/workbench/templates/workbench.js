// The server draws every page. This sends forms without leaving it, so that an outage loses nothing
// that was typed; follows a running step; and uploads files.

const PATIENCE_MS = 10_000;
const POLL_MS = 600;
const TYPING_PAUSE_MS = 250;

const byId = (id) => document.getElementById(id);
const main = () => document.querySelector("main");
const lang = document.documentElement.dataset.lang;

let latest = 0; // only the answer to the latest request is shown
let waiting; // the timer of the next poll or search
let sendAgain;
let lastPost = {};

function showOutage(kind) {
  byId("outage").hidden = !kind;
  for (const text of byId("outage").querySelectorAll("span")) text.hidden = text.dataset.for !== kind;
}

// Null unless the workbench itself answered. A proxy's error page is no answer.
async function ask(address, options) {
  try {
    const response = await fetch(address, options);
    const text = await response.text();
    return response.headers.has("X-Lendwood-Workbench") ? { response, text } : null;
  } catch {
    return null;
  }
}

// With `inPart`, only what is marked as changing is replaced, which leaves the keyboard alone.
async function load(address, { body, inPart = false, isPoll = false, isNew = false } = {}) {
  const request = ++latest;
  clearTimeout(waiting);
  sendAgain = () => load(address, { body, inPart, isPoll, isNew });
  main().ariaBusy = !isPoll;
  const patience = setTimeout(() => request === latest && showOutage("slow"), PATIENCE_MS);
  const answer = await ask(address, { method: body ? "POST" : "GET", body });
  clearTimeout(patience);
  if (request !== latest) return;
  if (!answer || answer.response.status === 401) {
    showOutage(answer ? "locked" : "down");
    if (isPoll) waiting = setTimeout(sendAgain, 5 * POLL_MS);
    return;
  }
  showOutage(null);
  lastPost = {};
  const { response, text } = answer;
  const page = new DOMParser().parseFromString(text, "text/html");
  const isOver = isPoll && !page.querySelector("main[data-poll]");
  const hasMoved = response.redirected && new URL(response.url).pathname !== location.pathname;
  if (hasMoved || isNew) history.pushState(null, "", response.url);
  else if (!body) history.replaceState(null, "", response.url);
  show(page, inPart && response.ok && !isOver);
  if (hasMoved) scrollTo(0, 0);
  if (hasMoved || body || isOver || address.includes("then=")) byId("problem")?.focus();
}

function show(page, inPart) {
  const focused = document.activeElement.id;
  const across = byId("rows")?.scrollLeft;
  const opened = [...main().querySelectorAll("details[id][open]")].map(({ id }) => id);
  const parts = inPart ? [...page.querySelectorAll("[data-changing]")] : [];
  for (const part of parts) if (!byId(part.id)?.isEqualNode(part)) byId(part.id)?.replaceWith(part);
  if (!inPart) main().replaceWith(page.querySelector("main"));
  const header = page.querySelector("header");
  if (!header.isEqualNode(document.querySelector("header"))) document.querySelector("header").replaceWith(header);
  document.title = page.title;
  main().ariaBusy = false;
  for (const id of opened) byId(id)?.setAttribute("open", "");
  byId("rows")?.scrollTo(across, 0);
  byId(focused)?.focus({ preventScroll: true });
  settle();
}

function settle() {
  for (const frame of main().querySelectorAll("iframe")) {
    const fit = () => {
      const root = frame.contentDocument?.documentElement;
      if (root) new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 1}px`)).observe(root);
    };
    frame.addEventListener("load", fit);
    fit();
  }
  if ("poll" in main().dataset) waiting = setTimeout(load, POLL_MS, location.href, { inPart: true, isPoll: true });
}

function addressOf(form, submitter, ...more) {
  const address = new URL(form.getAttribute("action"), location.href);
  for (const [name, value] of [...new FormData(form, submitter), ...more]) {
    if (value) address.searchParams.append(name, value);
  }
  return address.href;
}

function submit(event) {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  if (form.getAttribute("method") !== "post") {
    load(addressOf(form, event.submitter), { isNew: !("live" in form.dataset) });
    return;
  }
  // The same form sent twice is the same step.
  const body = new URLSearchParams(new FormData(form));
  const sent = form.getAttribute("action") + body;
  if (sent !== lastPost.sent) lastPost = { sent, step: crypto.randomUUID() };
  body.set("step", lastPost.step);
  load(form.getAttribute("action"), { body });
}

function changed({ target }) {
  const { form } = target;
  if (!form || target.type === "search" || !("live" in form.dataset || "refresh" in target.dataset)) return;
  if (target.selectedOptions?.[0]?.hasAttribute("data-sole")) {
    for (const other of form.querySelectorAll("select[name^='role:']")) {
      if (other !== target && other.value === target.value) other.value = "";
    }
  }
  // A box that is left by Tab or by a click changes before the next control is reached, so it waits.
  clearTimeout(waiting);
  if (target.matches("select, [type=radio], [type=checkbox]")) load(addressOf(form));
  else waiting = setTimeout(() => load(addressOf(form)), TYPING_PAUSE_MS);
}

// An answer that is on its way would wipe what is being typed.
function typed({ target }) {
  if (!target.matches("input:not([type=radio], [type=checkbox]), textarea")) return;
  const isSearch = target.type === "search";
  if (!isSearch && (main().ariaBusy !== "true" || lastPost.sent)) return;
  latest++;
  clearTimeout(waiting);
  main().ariaBusy = isSearch;
  if (isSearch) waiting = setTimeout(() => load(addressOf(target.form), { inPart: true }), TYPING_PAUSE_MS);
}

function tell(text, level) {
  const line = Object.assign(document.createElement("p"), { textContent: text, className: `callout ${level}` });
  byId("uploads").append(line);
  return line;
}

function askWhatToDo(question) {
  const dialog = byId("taken");
  byId("taken-text").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

async function keep(path, name, options, taken = "") {
  const { sending, unreachable } = byId("uploads").dataset;
  const line = tell(`${sending} ${name}`, "note");
  const answer = await ask(`${path}?${new URLSearchParams({ name, taken, lang })}`, options);
  line.remove();
  const isJson = answer?.response.headers.get("Content-Type") === "application/json";
  const said = isJson ? JSON.parse(answer.text) : { detail: `${name}: ${unreachable}` };
  if (answer?.response.status === 409) {
    const choice = await askWhatToDo(said.detail);
    return choice && keep(path, name, options, choice);
  }
  if (!said.name) tell(said.detail, "alarm");
  return said.name; // that it was kept under, if it was
}

async function upload(files, field) {
  byId("uploads").replaceChildren();
  const names = [];
  const [top] = files[0].webkitRelativePath.split("/");
  const folder = top && (await keep("/folder", top, { method: "POST" }));
  for (const file of top && !folder ? [] : files) {
    const name = top ? folder + file.webkitRelativePath.slice(top.length) : file.name;
    names.push(await keep("/file", name, { method: "PUT", body: file }));
  }
  const kept = names.filter(Boolean);
  if (!kept.length) return;
  if (field) {
    const chosen = top ? [folder] : kept;
    load(addressOf(main().querySelector("form"), null, ...chosen.map((name) => [field, name])));
  } else if (files.length === 1) {
    location.assign(`/open?${new URLSearchParams({ name: kept[0], lang })}`);
  } else {
    load(location.href);
  }
}

// A link of a list goes by the filters on screen, which may be newer than the link.
function follow(link) {
  const form = main().querySelector("form.filters");
  const asked = new URL(link.href).searchParams;
  if (!form) return load(link.href);
  for (const name of ["sort", "descending"]) form.elements[name].value = asked.get(name) ?? "";
  load(addressOf(form, null, ["start", asked.get("start")]));
}

// What is typed for a step stands in the address, for Reload, Back and the other language.
function remember({ target: { form } }) {
  if (!form?.getAttribute("action")?.startsWith("/new/")) return;
  const address = new URL(addressOf(form));
  if (location.pathname.startsWith("/new/")) history.replaceState(null, "", address);
  for (const link of document.querySelectorAll(".language")) {
    address.searchParams.set("lang", new URL(link.href).searchParams.get("lang"));
    link.href = address;
  }
}

function clicked(event) {
  const { target } = event;
  if (target.matches("[data-upload]")) {
    const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    picker.webkitdirectory = "folder" in target.dataset;
    picker.addEventListener("change", () => upload([...picker.files], target.dataset.upload));
    picker.click();
  } else if (target.matches("[data-in-place]") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(target);
  } else if (target.id === "change") {
    location.assign(addressOf(target.form).replace(/\/new\/\w+/, "/columns"));
  } else if (target.matches("[data-copied]")) {
    navigator.clipboard.writeText(target.previousElementSibling.textContent);
    target.textContent = target.dataset.copied;
  } else if (target.matches("[data-print]")) {
    target.closest("section").querySelector("iframe").contentWindow.print();
  } else if (target.closest("#rows td") && getSelection().isCollapsed) {
    target.closest("tr").querySelector("a").click();
  } else if (target.id === "again") {
    sendAgain();
  } else if (target.closest("#uploads p")) {
    target.remove();
  }
}

addEventListener("submit", submit);
addEventListener("change", changed);
addEventListener("input", typed);
addEventListener("input", remember);
addEventListener("click", clicked);
addEventListener("popstate", () => location.reload());
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  upload([...event.dataTransfer.files], "");
});
settle();
