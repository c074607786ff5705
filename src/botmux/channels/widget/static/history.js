// The conversation as the browser keeps it, shared by all of a site's pages and tabs.

const MOST_ITEMS = 200;
// As long as the server keeps a hand-off.
const MINUTES_WITH_PERSON = 7 * 24 * 60;

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

/** One value in Web Storage. With no key, or where the browser refuses storage, it lasts only as long as the page. */
export class Stored {
  constructor(area, key) {
    Object.assign(this, { area, key, inMemory: !key, copy: null });
  }

  get() {
    try {
      return JSON.parse(this.inMemory ? this.copy : window[this.area].getItem(this.key));
    } catch {
      return null;
    }
  }

  set(value) {
    this.copy = JSON.stringify(value);
    try {
      if (this.key && !value) window[this.area].removeItem(this.key);
      else if (!this.inMemory) window[this.area].setItem(this.key, this.copy);
    } catch {
      this.inMemory = true;
    }
  }
}

export class History {
  /** `onchange` also hears of what other tabs change. */
  constructor(key, minutes, onchange) {
    // Whose page this is: "" for nobody's, and null until that is known.
    Object.assign(this, { stored: new Stored("localStorage", key), minutes, onchange, user: null });
    if (this.stored.get()?.expires < Date.now()) this.stored.set(null);
    if (key) addEventListener("storage", (event) => [key, null].includes(event.key) && onchange());
  }

  /** Null if there is no conversation, or if it is someone else's. */
  get state() {
    const state = this.stored.get();
    return state?.user === this.user ? state : null;
  }

  belongTo(user) {
    this.user = user;
    this.onchange();
  }

  clear() {
    this.stored.set(null);
    this.onchange();
  }

  /** The conversation, begun if there was none. */
  begun() {
    if (!this.state) this.save({ id: randomId(), user: this.user, session: "", items: [], after: 0, unread: 0 });
    return this.state;
  }

  /** Does nothing if that conversation has gone, so that a late reply cannot bring it back. */
  change(id, changing) {
    const state = this.state;
    if (state?.id !== id) return;
    changing(state);
    this.save(state);
    this.onchange();
  }

  save(state) {
    const expires = Date.now() + 60_000 * (state.handoff ? MINUTES_WITH_PERSON : this.minutes);
    this.stored.set({ ...state, items: state.items.slice(-MOST_ITEMS), expires });
  }
}
