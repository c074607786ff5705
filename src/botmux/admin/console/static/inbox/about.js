// Beside a conversation: what is known of the customer, and the assistant's best answers.

import { call } from "../api.js";
import { date, percent, t } from "../language.js";
import { botName } from "../names.js";
import { button, searchBox } from "../ui/controls.js";
import { debounced, h, text } from "../ui/dom.js";
import { loaded } from "../ui/states.js";

const facts = (title, pairs) =>
  pairs.length > 0 && [
    h("h3", {}, title),
    h(
      "dl",
      { class: "facts" },
      pairs.map(([name, value]) => [h("dt", { class: "text muted" }, name), h("dd", { class: "text" }, value)]),
    ),
  ];

export function details({ item, handoff, metadata: { channel, ...metadata } }) {
  const known = [
    [t("User", "用户"), item.user_id],
    [t("Asked", "请求时间"), date(item.asked_at)],
    [t("Language", "语言"), item.language === "zh" ? t("Chinese", "中文") : t("English", "英文")],
    [t("Channel", "渠道"), channel],
    ...Object.entries(metadata).sort(),
  ];
  const slots = [[t("Task", "任务"), handoff?.task], ...Object.entries(handoff?.slots ?? {}).sort()];
  const filled = (pairs) => pairs.filter(([, value]) => value);
  return [facts(t("Customer", "客户"), filled(known)), facts(t("Task and slots", "任务和槽位"), filled(slots))];
}

/** `use` gets the text that the agent picks. The element's `reload` asks again. */
export function suggestions(key, use) {
  const view = (candidate) =>
    h(
      "div",
      { class: "stack tight" },
      text(candidate.text, "quote"),
      h(
        "div",
        { class: "spread" },
        h("small", {}, `${botName(candidate.bot)} · ${percent(candidate.confidence)}`),
        button(t("Use", "使用"), () => use(candidate.text), { kind: "small" }),
      ),
    );
  const list = loaded(async () => {
    const { candidates } = await call("suggest_replies", { key, text: search.querySelector("input").value.trim() });
    return candidates.length ? candidates.map(view) : h("small", {}, t("No answer fits.", "没有合适的答案。"));
  });
  const search = searchBox(t("Look up an answer", "查找答案"), {
    maxLength: 2000,
    oninput: debounced(list.reload, 300),
  });
  const element = h("div", { class: "stack tight" }, h("h3", {}, t("Suggested replies", "推荐回复")), search, list);
  element.reload = list.reload;
  return element;
}
