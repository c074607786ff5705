// What the console calls a release: its date, its author and what it changed. Its id is a hash.

import { call } from "../api.js";
import { date, number, t } from "../language.js";
import { botName, personName } from "../names.js";
import { fill, h } from "../ui/dom.js";

const FILES_NAMED = 3;
const known = new Map();

export async function listReleases() {
  const { releases } = await call("list_releases");
  for (const release of releases) known.set(release.id, release);
  return releases;
}

/** A server that is fixed to one release cannot list any, but says when that was built. */
export function noteRelease({ release, built, obstacle }) {
  if (obstacle === "OBSTACLE_RELEASE_FOLDER") known.set(release, { built, changes: [], files: [] });
}

export const titleOf = ({ built, author }) =>
  date(built) + (author ? t(` by ${personName(author)}`, `（${personName(author)}）`) : "");

function changeSummary({ kind, added, changed, removed, example }) {
  const counts = [
    [changed, t("changed", "项修改")],
    [added, t("new", "项新增")],
    [removed, t("removed", "项删除")],
  ].flatMap(([many, label]) => (many ? `${number(many)} ${label}` : []));
  const more = added + changed + removed > 1 ? "…" : "";
  return t(
    `${botName(kind)}: ${counts.join(", ")} (${example}${more})`,
    `${botName(kind)}：${counts.join("，")}（${example}${more}）`,
  );
}

export function summaryOf({ changes, files }) {
  const named = files.slice(0, FILES_NAMED).join(t(", ", "、")) + (files.length > FILES_NAMED ? "…" : "");
  const parts = [...changes.map(changeSummary), named && t(`From ${named}`, `来自 ${named}`)].filter(Boolean);
  return parts.join(t(". ", "。")) || t("The same files, built again", "文件未变，重新构建");
}

export const isReleaseId = (word) => /^[0-9a-f]{12}$/.test(word);

/** An element that names a release. Old ones are deleted, and only their ids are left. */
export function releaseName(id) {
  const element = h("span", { class: "text", title: id });

  function draw() {
    const release = known.get(id);
    fill(element, release ? titleOf(release) : [h("code", {}, id), t(", no longer kept", "（已不再保留）")]);
    if (release?.id) element.title = `${summaryOf(release)}\n${id}`;
  }

  if (known.has(id)) draw();
  else listReleases().then(draw, () => fill(element, h("code", {}, id)));
  return element;
}

/** For what the server words, which names releases by id. */
export const withNames = (message) =>
  message.replace(/\w+/g, (id) => (known.has(id) ? `“${titleOf(known.get(id))}”` : id));

/** Calls the server, and names the releases in a refusal. */
export async function callNaming(method, request) {
  try {
    return await call(method, request);
  } catch (error) {
    await listReleases().catch(() => {});
    throw Object.assign(error, { message: withNames(error.message) });
  }
}
