// What the page uses of jatos.js, over the same requests and with the same failures.

window.jatos = (() => {
  const run = location.pathname.split("/").at(-3);
  const waiting = new Map();
  let [batch, version, channel, ended, invalid, lastId] = [{}, null, null, false, false, 0];

  async function request(path, options) {
    if (invalid) throw "Can't send result data. This study run is invalid.";
    const address = new URL(path, location.href);
    for (let tries = 1; ; tries++) {
      const response = await fetch(address, options).catch(() => null);
      if (response?.ok) return response;
      if (tries === 6 || response?.status === 413) {
        throw `Request to ${address} failed: ${response?.status ?? ""}`;
      }
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  }

  async function endWith(path) {
    if (ended) throw "Can end/abort study only once.";
    ended = true;
    await request(path);
  }

  function loadJQuery() {
    const script = document.createElement("script");
    script.src = "jatos-publix/javascripts/jquery-3.7.1.min.js";
    document.head.append(script);
    return new Promise((resolve) => script.addEventListener("load", resolve));
  }

  function openChannel() {
    channel = new WebSocket(`ws://${location.host}/publix/${run}/batch/open`);
    return new Promise((resolve) => {
      channel.onclose = () => {
        for (const answer of waiting.values()) answer(false);
        if (!invalid && !ended) setTimeout(openChannel, 1000);
        resolve();
      };
      channel.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.action === "CLOSED") {
          invalid = true;
          document.body.appendChild(document.createElement("div")).className = "jatosOverlay";
        }
        batch = message.data ?? batch;
        version = message.version ?? version;
        for (const { path, value } of message.patches ?? []) batch[path.slice(1)] = value;
        waiting.get(message.id)?.(message.action === "SESSION_ACK");
        resolve();
      };
    });
  }

  async function load() {
    await loadJQuery();
    Object.assign(window.jatos, await (await request("initData")).json());
    await openChannel();
  }

  async function set(name, value) {
    if (channel.readyState !== WebSocket.OPEN) throw "No open batch channel.";
    const [id, patches] = [++lastId, [{ op: "add", path: `/${name}`, value }]];
    const versioning = window.jatos.batchSessionVersioning;
    channel.send(JSON.stringify({ action: "SESSION", id, version, versioning, patches }));
    if (!(await new Promise((resolve) => waiting.set(id, resolve)))) throw "Update failed";
  }

  return {
    studyResultUuid: run,
    workerType: new RegExp(`${run}[^;]*workerType=(\\w+)`).exec(document.cookie)?.[1],
    batchSessionVersioning: true,
    batchSession: { getAll: () => structuredClone(batch), set },
    onLoad: (callback) => load().then(callback, callback),
    appendResultData: (body) => request("resultData", { method: "POST", body }),
    endStudyWithoutRedirect: (successful) => endWith(`../end?successful=${successful}`),
    abortStudyWithoutRedirect: (message) => endWith(`../abort?message=${message}`),
  };
})();
