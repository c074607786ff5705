// Calls the public endpoint. It sends no cookie, and its requests need no preflight.

// A task's webhook may take a minute.
const PATIENCE_SECONDS = 75;

function subjectOf(token) {
  try {
    return String(JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub);
  } catch {
    return ""; // The server says what is wrong with it.
  }
}

export class Endpoint {
  /** `tokenOf` gives the signed-in customer's token, if there is one. */
  constructor(base, tokenOf) {
    Object.assign(this, { base, tokenOf, token: "" });
  }

  /** Takes a new token, and says whose it is. */
  async identify() {
    this.token = (await this.tokenOf()) || "";
    return subjectOf(this.token);
  }

  /** An error's `refusal` is the server's code, if the server was reached. `stop` is an AbortController. */
  async call(name, request, stop = new AbortController()) {
    const timer = setTimeout(() => stop.abort(), 1000 * PATIENCE_SECONDS);
    try {
      const body = JSON.stringify({ ...request, token: this.token });
      const options = { method: "POST", body, credentials: "omit", signal: stop.signal };
      const response = await fetch(new URL(`widget/${name}`, this.base), options);
      const result = await response.json();
      if (response.ok) return result;
      console.warn(`botmux: ${result.message}`);
      throw Object.assign(new Error(result.message), { refusal: result.code });
    } finally {
      clearTimeout(timer);
    }
  }
}
