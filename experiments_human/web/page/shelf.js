// What the browser keeps of a session, so that a reload goes on.

/** The browser's storage under one name. If it is blocked or full, only a reload suffers. */
class Shelf {
  /** Whether another tab has taken the session over. */
  lost = false;
  #storage;
  #prefix;

  /**
   * An earlier export of the study may have begun the owner's shelf, under its own `id`.
   * @param {() => Storage} storage Merely naming a blocked one throws.
   * @param {string} owner
   */
  constructor(storage, owner) {
    this.#storage = storage;
    const whose = ` ${JSON.stringify(owner)} `;
    const keys = this.#use(Object.keys) ?? [];
    const earlier = keys.find((key) => key.startsWith("cogmodel ") && key.includes(whose));
    this.#prefix = `cogmodel ${earlier?.split(" ")[1] ?? STUDY.id}${whose}`;
  }

  /** @param {string | number} name */
  get(name) {
    return this.#use((storage) => storage.getItem(this.#prefix + name));
  }

  /**
   * @param {string | number} name
   * @param {string | number} value
   */
  set(name, value) {
    this.#use((storage) => storage.setItem(this.#prefix + name, String(value)));
  }

  names() {
    const keys = (this.#use(Object.keys) ?? []).filter((key) => key.startsWith(this.#prefix));
    return keys.map((key) => key.slice(this.#prefix.length));
  }

  clear() {
    for (const name of this.names()) {
      this.#use((storage) => storage.removeItem(this.#prefix + name));
    }
  }

  /**
   * Two tabs must not both go on with a session. The one that was opened last keeps it.
   * @param {Callback} onLoss
   */
  claim(onLoss) {
    this.set("tab", randomCode());
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== `${this.#prefix}tab` || !newValue) return;
      this.lost = true;
      onLoss();
    });
  }

  /**
   * @template T
   * @param {(storage: Storage) => T} action
   */
  #use(action) {
    try {
      return this.lost ? null : action(this.#storage());
    } catch {
      return null;
    }
  }
}
