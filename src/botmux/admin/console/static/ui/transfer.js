// Files to and from the API, which carries bytes as base64.

import { t } from "../language.js";
import { h } from "./dom.js";

export function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () =>
      reject(
        new Error(
          t(
            `${file.name} has changed or cannot be read. Choose it again.`,
            `${file.name} 已更改或无法读取，请重新选择。`,
          ),
        ),
      );
    reader.readAsDataURL(file);
  });
}

/** With a neutral type, so that an uploaded web page is saved and never shown. */
export function decoded(name, base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
  return new File([bytes], name.split("/").pop(), { type: "application/octet-stream" });
}

export function save(file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
