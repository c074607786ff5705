// Upload content, see what it would change, and publish it.

import { call } from "../api.js";
import { size, t } from "../language.js";
import { changedRows } from "../sheets/review.js";
import { badge, button, card, heading, row, select } from "../ui/controls.js";
import { fill, h, text } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { loaded, notice, spinner } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { draftView } from "./draft.js";
import { filesView } from "./files.js";
import { placesFor, SUFFIXES } from "./placing.js";
import { wordingsView } from "./wordings.js";
import { discard, isBuilding, pendingRows, preview, resume, work } from "./work.js";

const obstacles = () => ({
  OBSTACLE_RELEASE_FOLDER: t(
    "It serves a built release, and has no content files.",
    "它运行的是已构建的版本，没有内容文件。",
  ),
  OBSTACLE_READ_ONLY: t("Its bot folder is read-only.", "它的机器人目录是只读的。"),
  OBSTACLE_NO_BUILD_LIBRARIES: t(
    "It lacks the libraries that build, as the serving image does.",
    "它没有安装构建所需的库（例如使用的是服务镜像）。",
  ),
});

const change = (uploads, removals) =>
  uploads.length || removals.length || pendingRows().length ? preview(uploads, removals) : discard(work.candidate);

/** A file that is chosen again, as after mending it, takes its own place. */
function stage(added) {
  const kept = work.uploads.filter(
    (old) => !added.some(({ name, file }) => name === old.name && (file.name === old.file.name || work.draft?.error)),
  );
  change(
    [...kept, ...added],
    work.removals.filter((name) => !added.some((one) => one.name === name)),
  );
}

const remove = (name) =>
  change(
    work.uploads.filter((one) => one.name !== name),
    [...new Set([...work.removals, name])],
  );

function dropZone(present) {
  function take(files) {
    const added = [];
    for (const file of files) {
      const name =
        work.uploads.find((old) => old.file.name === file.name)?.name ?? placesFor(file.name, present())[0]?.[0];
      const kinds = SUFFIXES.join(" ");
      if (name) added.push({ name, file });
      else
        toast(
          t(`${file.name} is not a kind that botmux reads: ${kinds}`, `botmux 无法读取 ${file.name}。支持：${kinds}`),
          { tone: "bad" },
        );
    }
    if (added.length) stage(added);
  }

  const onchange = () => (take([...input.files]), (input.value = ""));
  const input = h("input", { type: "file", multiple: true, accept: SUFFIXES.join(","), class: "unseen", onchange });
  const zone = h(
    "label",
    {
      class: "drop",
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: (event) => (zone.classList.remove("over"), take([...event.dataTransfer.files])),
    },
    icon("publish"),
    h("strong", {}, t("Drop files here, or choose them", "把文件拖到这里，或点击选择")),
    h(
      "small",
      {},
      t(
        "A spreadsheet with the columns question and answer, tasks.yaml, facts or documents",
        "含“问题”“答案”两列的表格、tasks.yaml、知识图谱或文档",
      ),
    ),
    input,
  );
  return zone;
}

function stagedView(present) {
  const { uploads, removals } = work;
  const drop = (name, action) =>
    button(t(`Leave out ${name}`, `取消 ${name}`), action, { kind: "quiet small", icon: "close", bare: true });
  const uploadView = (upload) => {
    const others = uploads.filter((other) => other !== upload);
    const move = (name) =>
      change(
        uploads.map((one) => (one === upload ? { ...one, name } : one)),
        removals,
      );
    const places = placesFor(upload.file.name, present);
    if (!places.some(([path]) => path === upload.name)) places.unshift([upload.name, upload.name]);
    return h(
      "li",
      { class: "spread wraps upload" },
      row(text(upload.file.name, "strong"), h("small", {}, size(upload.file.size))),
      row(
        h("small", {}, t("Use as", "用作")),
        select(t(`Use ${upload.file.name} as`, `${upload.file.name} 的用途`), places, upload.name, move),
        drop(upload.file.name, () => void change(others, removals)),
      ),
    );
  };
  const removalView = (name) =>
    h(
      "li",
      { class: "spread" },
      text(name, "strong"),
      row(
        badge(t("To be removed", "将移除"), "bad"),
        drop(
          name,
          () =>
            void change(
              uploads,
              removals.filter((other) => other !== name),
            ),
        ),
      ),
    );
  const items = [...uploads.map(uploadView), ...removals.map(removalView), ...changedRows(pendingRows())];
  const isUnread = !work.draft && !work.reading && !work.error;
  const read = isUnread && row(button(t("Preview", "预览"), () => void preview(), { kind: "primary" }));
  return items.length > 0 && card(null, h("ul", { class: "stack tight" }, items), read);
}

export function publishPage({ title, overview, refreshOverview }) {
  const obstacle = obstacles()[overview.obstacle];
  let present = [];
  const files = loaded(async () => {
    const listed = await call("list_files");
    present = listed.files.map((file) => file.name);
    return filesView(listed, !obstacle && { stage, remove });
  });
  const about = t(
    "Nothing changes until you have seen the preview and the build has succeeded.",
    "先预览再发布；只有构建成功，改动才会生效。",
  );
  if (obstacle) {
    const advice = t(
      "Run botmux build where the content is kept. Edits under Answers still work here.",
      "请在存放内容的机器上运行 botmux build。“问答库”中的编辑在这里仍然可用。",
    );
    const why = notice("warn", t("This server cannot publish", "这台服务器无法发布"), text(obstacle), text(advice));
    return h("div", { class: "page" }, heading(title, about), why, files);
  }

  const zone = dropZone(() => present);
  const wordings = wordingsView(stage);
  const steps = h("div", { class: "stack", tabIndex: -1 });
  const rebuild = button(t("Rebuild", "重新构建"), () => void preview(), {
    title: t("Builds the files as they are, and trains on your edits", "按现有文件构建，并用你的编辑重新训练"),
  });
  work.changed = () => {
    const hadFocus = steps.contains(document.activeElement);
    zone.hidden = rebuild.disabled = files.inert = wordings.inert = isBuilding();
    fill(
      steps,
      !isBuilding() && stagedView(present),
      work.reading && card(null, spinner(t("Reading the content", "正在读取内容"))),
      work.error &&
        notice(
          "bad",
          work.error.message,
          !isBuilding() && row(button(t("Preview again", "重新预览"), () => void preview(), { kind: "small" })),
        ),
      work.draft && draftView(work.draft),
    );
    if (hadFocus) steps.focus({ preventScroll: true });
    if (work.reading) steps.scrollIntoView({ block: "nearest" });
    if (work.draft?.state === "DRAFT_STATE_PUBLISHED" && steps.isConnected)
      Promise.allSettled([files.reload(), wordings.reload(), refreshOverview()]);
  };
  if (work.draft?.state === "DRAFT_STATE_PUBLISHED") work.draft = null;
  work.changed();
  resume();
  return h("div", { class: "page" }, heading(title, about, rebuild), zone, steps, wordings, files);
}
