// What the page uses of jatos.js, over the same requests. Like it, this tries a request six times.

window.jatos = (() => {
  const waiting = new Map();
  let [batch, version, channel, ended, lastId] = [{}, null, null, false, 0];

  async function request(path, options) {
    for (let tries = 0; tries < 6; tries++) {
      const response = await fetch(path, options).catch(() => null);
      if (response?.ok) return;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
    throw new Error(`${path} failed`);
  }

  async function endWith(path) {
    if (ended) throw new Error("a run ends only once");
    ended = true;
    await request(path);
  }

  async function load() {
    Object.assign(window.jatos, await (await fetch("initData")).json());
    channel = new WebSocket(new URL("../batch/open", location.href.replace("http", "ws")));
    await new Promise((resolve) => {
      channel.onclose = resolve;
      channel.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        batch = message.data ?? batch;
        version = message.version ?? version;
        for (const { path, value } of message.patches ?? []) batch[path.slice(1)] = value;
        waiting.get(message.id)?.(message.action === "SESSION_ACK");
        resolve();
      };
    });
  }

  async function set(name, value) {
    if (channel.readyState !== WebSocket.OPEN) throw new Error("no channel");
    const [id, patches] = [++lastId, [{ op: "add", path: `/${name}`, value }]];
    channel.send(JSON.stringify({ action: "SESSION", id, version, patches }));
    if (!(await new Promise((resolve) => waiting.set(id, resolve)))) throw new Error("outdated");
  }

  return {
    studyResultUuid: location.pathname.split("/").at(-3),
    batchSession: { get: (name) => batch[name], set },
    onLoad: (callback) => load().then(callback, callback),
    appendResultData: (body) => request("resultData", { method: "POST", body }),
    endStudyAjax: (successful) => endWith(`../end?successful=${successful}`),
    abortStudyAjax: (message) => endWith(`../abort?message=${message}`),
  };
})();
