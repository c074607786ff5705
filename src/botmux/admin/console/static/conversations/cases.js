// The test cases that fixes have kept.

import { call, may } from "../api.js";
import { t } from "../language.js";
import { botName, personName } from "../names.js";
import { badge, button, pager, row, when } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { toast } from "../ui/toasts.js";

const PAGE = 50;

export const wanted = ({ wanted: answer }) =>
  answer
    ? t(
        `Should get: ${answer.question} (${botName(answer.bot)})`,
        `应回答：${answer.question}（${botName(answer.bot)}）`,
      )
    : t("Should get no answer", "不应回答");

export async function undoFix({ id }, changed) {
  await call("remove_kept_case", { id, undo: true });
  toast(t("Undone.", "已撤销。"));
  await changed();
}

export function caseList() {
  let offset = 0;

  async function remove({ id }) {
    await call("remove_kept_case", { id });
    toast(t("The case is removed. No answer has changed.", "用例已移除，答案没有变化。"));
    await list.reload();
  }

  const actions = (kept) => [
    kept.edited &&
      !kept.retired &&
      button(t("Undo the fix", "撤销修正"), () => undoFix(kept, list.reload), { kind: "small", icon: "undo" }),
    button(t("Remove", "移除"), () => remove(kept), { kind: "quiet small" }),
  ];
  const caseView = (kept) =>
    h(
      "li",
      { class: "item" },
      h(
        "div",
        { class: "spread wraps" },
        text(kept.question, "strong"),
        row(
          kept.retired && badge(t("Not run: its entry is gone or has expired", "不再运行：条目已删除或过期"), "warn"),
          may("remove_kept_case") && actions(kept),
        ),
      ),
      text(wanted(kept)),
      h(
        "small",
        {},
        [...Object.entries(kept.metadata).map((pair) => pair.join("=")), personName(kept.author)].join(" · "),
        " · ",
        when(kept.time),
      ),
    );

  const list = loaded(async () => {
    let { cases, total } = await call("list_kept_cases", { offset });
    if (offset && !cases.length) ({ cases, total } = await call("list_kept_cases", { offset: (offset = 0) }));
    const about = t(
      "Each fix of a turn keeps one. botmux eval runs them, and a canary must pass them to be promoted.",
      "每修正一轮对话，就会留下一个用例。botmux eval 会运行它们，灰度版本也要通过它们才能转全量。",
    );
    if (!total) return empty("check", t("No test cases yet", "还没有测试用例"), about);
    return [
      h("small", {}, about),
      h("ul", { class: "card list" }, cases.map(caseView)),
      pager(offset, PAGE, total, (to) => ((offset = to), list.reload())),
    ];
  });
  return list;
}
