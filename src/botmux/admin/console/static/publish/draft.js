// A draft: what it would change, and how its build went.

import { number, t } from "../language.js";
import { botName, lookUp } from "../names.js";
import { releaseName } from "../releases/names.js";
import { rowConflicts } from "../sheets/review.js";
import { badge, button, card, choice, linkButton, row } from "../ui/controls.js";
import { difference } from "../ui/differences.js";
import { h, text } from "../ui/dom.js";
import { notice, spinner } from "../ui/states.js";
import { discard, pendingRows, preview, publish, work } from "./work.js";

const OPEN_UP_TO = 5;
const entryUnits = () => [t("Entries", "条目"), t("questions", "问法")];
// What a kind of content is made of, and what those hold.
const units = () => ({
  faq: entryUnits(),
  chitchat: entryUnits(),
  kg: [t("Attributes", "属性"), t("facts", "事实")],
  task: [t("Tasks", "任务"), t("examples", "例句")],
  reader: [t("Sections", "章节"), t("passages", "段落")],
  aliases: [t("Names", "名称"), t("aliases", "别名")],
  examples: [t("Questions", "问句")],
  clicks: [t("Questions", "问句")],
  files: [t("Files", "文件")],
  out_of_scope: [t("Lines", "行数")],
  wordings: [t("Items", "内容项"), t("wordings", "问法")],
  settings: [t("Settings", "设置项")],
});

function counts(change) {
  const [items, parts] = units()[change.kind];
  const arrow = (name, before, after) => `${name} ${number(before)} → ${number(after)}`;
  const both = [
    arrow(items, change.before, change.after),
    parts && arrow(parts, change.parts_before, change.parts_after),
  ];
  return both.filter(Boolean).join(t(", ", "，"));
}

function changeView(change) {
  const groups = [
    [change.removed, change.removals, t("removed", "项删除"), "bad"],
    [change.changed, change.changes, t("changed", "项修改"), "accent"],
    [change.added, change.additions, t("new", "项新增"), "good"],
  ];
  const itemView = ({ label, before, after }) =>
    h("li", { class: "item" }, text(label, "strong"), difference(before, after));
  const groupView = ([total, shown, label, tone]) =>
    total > 0 &&
    h(
      "details",
      { open: total <= OPEN_UP_TO },
      h("summary", {}, badge(`${number(total)} ${label}`, tone)),
      h("ul", { class: "list boxed" }, shown.map(itemView)),
      total > shown.length &&
        h("small", {}, t(`The first ${shown.length} are shown.`, `仅显示前 ${shown.length} 项。`)),
    );
  return h(
    "div",
    { class: "change stack tight" },
    row(h("h3", {}, botName(change.kind)), h("small", {}, counts(change))),
    groups.map(groupView),
  );
}

function fileChanges(draft) {
  const kinds = [
    [draft.added_files, t("New file: ", "新增文件：")],
    [draft.replaced_files, t("Replaces: ", "替换文件：")],
    [draft.removed_files, t("Removes: ", "移除文件：")],
  ];
  const named = (path) => {
    const own = lookUp(draft.own_names, path);
    return `/${path}`.endsWith(`/${own}`) ? path : `${path} ← ${own}`;
  };
  return kinds.map(([paths, label]) => paths.length > 0 && text(label + paths.map(named).join(", "), "muted"));
}

const warnings = ({ warnings: lines }) =>
  lines.length > 0 &&
  notice(
    "warn",
    t("Worth a look", "请留意"),
    lines.map((line) => text(line)),
  );

const log = (draft) => h("pre", { class: "log" }, draft.progress.slice(-12).join("\n"));

function decision(draft) {
  const losses = draft.changes.filter((change) => change.sharp_loss);
  const sure = h("input", { type: "checkbox", onchange: () => (go.disabled = !sure.checked) });
  const onchange = () => (work.candidate = candidate.checked);
  const candidate = h("input", { type: "checkbox", checked: work.candidate, onchange });
  const go = button(t("Publish", "发布"), () => publish(sure.checked), {
    kind: "primary",
    disabled: draft.needs_confirmation,
  });
  const differs = t(
    "The bot folder has changes that customers do not get, as after a rollback, a candidate or a change on disk. They are listed above, and are published too.",
    "机器人目录中有尚未对用户生效的改动（例如回滚过、构建过候选版本，或直接改过磁盘上的文件）。它们已列在上方，也会一并发布。",
  );
  const canary = t(
    " is running as a canary. Publishing ends that canary, unless this is a candidate too.",
    " 正在灰度。除非这次也作为候选版本，否则发布会结束该灰度。",
  );
  return [
    draft.needs_confirmation &&
      notice(
        "warn",
        losses.length
          ? t("Much of the content would be lost", "将会丢失大量内容")
          : t("More would change than you uploaded", "实际改动多于你上传的内容"),
        losses.map((change) => text(`${botName(change.kind)}${t(": ", "：")}${counts(change)}`)),
        draft.folder_differs && text(differs),
        draft.canary && text([t("Release ", "版本 "), releaseName(draft.canary), canary]),
        choice(t("I mean to do this", "我确认要这样做"), sure),
      ),
    row(
      go,
      button(t("Discard", "放弃"), () => discard()),
      choice(t("As a candidate, to try on some of the traffic first", "作为候选版本，先用部分流量试运行"), candidate),
    ),
    h(
      "small",
      {},
      t(
        "Files that are replaced are kept. Edits made under Answers stay in force.",
        "被替换的文件会保留；“问答库”中的编辑继续有效。",
      ),
    ),
  ];
}

function published({ release, served, canary, candidate }) {
  const done = (title, state, ...link) =>
    notice(
      "good",
      title,
      h("div", {}, t("Release ", "版本 "), releaseName(release), state),
      row(linkButton(...link, "small")),
    );
  const chat = [t("Try it in the chat", "去对话试试"), "#/chat"];
  const unchanged = t("Nothing has changed", "没有任何变化");
  if (release === served) return done(unchanged, t(" was already answering.", " 本来就在使用中。"), ...chat);
  if (!candidate) return done(t("Published", "已发布"), t(" is answering now.", " 已生效。"), ...chat);
  if (release === canary)
    return done(unchanged, t(" is the canary.", " 就是灰度中的版本。"), t("Watch it", "查看灰度"), "#/releases");
  const built = t("The candidate is built", "候选版本已构建");
  return done(built, t(" answers nobody yet.", " 尚未接收流量。"), t("Start a canary", "开始灰度"), "#/releases");
}

export function draftView(draft) {
  const unharmed = text(t("The bot and its files are as they were.", "机器人及其文件都没有改动。"));
  const error = h("pre", { class: "log" }, draft.error);
  switch (draft.state) {
    case "DRAFT_STATE_INVALID":
      if (draft.conflicts.length) {
        const isLeft = () => pendingRows().length + work.uploads.length + work.removals.length > 0;
        return rowConflicts(draft.conflicts, work.rows, () => (isLeft() ? preview() : discard()));
      }
      return notice(
        "bad",
        work.uploads.length
          ? t(
              "This cannot be published. Check “Use as”, or mend the file and choose it again.",
              "无法发布。请检查“用作”是否选对，或修正文件后重新选择。",
            )
          : t("This cannot be published", "无法发布"),
        error,
        unharmed,
      );
    case "DRAFT_STATE_BUILDING":
      return card(
        null,
        spinner(t("Building. The current release goes on answering.", "正在构建，当前版本照常服务。")),
        draft.progress.length > 0 && log(draft),
      );
    case "DRAFT_STATE_FAILED": {
      const again = button(t("Preview again", "重新预览"), () => void preview(), { kind: "small" });
      return notice("bad", t("The build failed", "构建失败"), error, unharmed, row(again));
    }
    case "DRAFT_STATE_PUBLISHED":
      return [published(draft), warnings(draft)];
    default: {
      const unseen = t("Customers would see no difference.", "客户看到的内容不会有变化。");
      const same = t("Nothing differs from the release in use.", "与当前使用的版本没有任何差异。");
      const nothing = text(pendingRows().length ? unseen : same, "muted");
      const changes = draft.changes.length ? draft.changes.map(changeView) : nothing;
      return card(t("What would change", "改动预览"), fileChanges(draft), changes, warnings(draft), decision(draft));
    }
  }
}
