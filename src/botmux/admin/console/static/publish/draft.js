// A draft: what it would change, and how its build went.

import { number, t } from "../language.js";
import { botName } from "../names.js";
import { badge, button, card, choice, linkButton, row } from "../ui/controls.js";
import { difference } from "../ui/differences.js";
import { h, text } from "../ui/dom.js";
import { notice, spinner } from "../ui/states.js";
import { discard, preview, publish } from "./work.js";

const OPEN_UP_TO = 5;
const entryUnits = () => [t("Entries", "条目"), t("questions", "问法")];
// What a kind of content is made of, and what those hold.
const units = () => ({
  faq: entryUnits(),
  chitchat: entryUnits(),
  kg: [t("Attributes", "属性"), t("facts", "事实")],
  task: [t("Tasks", "任务"), t("examples", "例句")],
  reader: [t("Documents", "文档"), t("passages", "段落")],
  out_of_scope: [t("Lines", "行数")],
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
  return kinds.map(([names, label]) => names.length > 0 && text(label + names.join(", "), "muted"));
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
  const candidate = h("input", { type: "checkbox" });
  const go = button(t("Publish", "发布"), () => publish(sure.checked, candidate.checked), {
    kind: "primary",
    disabled: draft.needs_confirmation,
  });
  const differs = t(
    "The bot folder already differs from the release in use, as after a rollback or a change on disk. Those differences are not listed here, and go live too.",
    "机器人目录与当前版本已有差异（例如回滚过，或直接改过磁盘上的文件）。这些差异没有列在这里，但也会一并生效。",
  );
  return [
    draft.needs_confirmation &&
      notice(
        "warn",
        losses.length
          ? t("Much of the content would be lost", "将会丢失大量内容")
          : t("More would change than is shown", "实际改动多于这里所列"),
        losses.map((change) => text(`${botName(change.kind)}${t(": ", "：")}${counts(change)}`)),
        draft.folder_differs && text(differs),
        choice(t("I mean to do this", "我确认要这样做"), sure),
      ),
    row(
      go,
      button(t("Discard", "放弃"), discard),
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

function published(draft) {
  const [title, link] = draft.candidate
    ? [
        t("The candidate is built", "候选版本已构建"),
        linkButton(t("Start a canary", "开始灰度"), "#/releases", "small"),
      ]
    : [t("Published", "已发布"), linkButton(t("Try it in the chat", "去对话试试"), "#/chat", "small")];
  const state = draft.candidate ? t(" answers nobody yet.", " 尚未接收流量。") : t(" is answering now.", " 已生效。");
  return notice("good", title, h("div", {}, t("Release ", "版本 "), h("code", {}, draft.release), state), row(link));
}

export function draftView(draft) {
  const unharmed = text(t("The bot and its files are as they were.", "机器人及其文件都没有改动。"));
  const error = h("pre", { class: "log" }, draft.error);
  switch (draft.state) {
    case "DRAFT_STATE_INVALID":
      return notice(
        "bad",
        t("This cannot be published. Mend the file and choose it again.", "无法发布。请修正文件后重新选择。"),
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
      const nothing = text(
        t("No entry, fact, task, document or setting differs.", "条目、事实、任务、文档和设置都没有变化。"),
        "muted",
      );
      const changes = draft.changes.length ? draft.changes.map(changeView) : nothing;
      return card(t("What would change", "改动预览"), fileChanges(draft), changes, warnings(draft), decision(draft));
    }
  }
}
