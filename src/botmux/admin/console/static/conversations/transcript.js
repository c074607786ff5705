// One logged conversation, with a way to fix each turn.

import { call, may } from "../api.js";
import { date, percent, t } from "../language.js";
import { botName, outcomes, withMasks } from "../names.js";
import { badge, button, linkButton, row } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { loaded } from "../ui/states.js";
import { undoFix, wanted } from "./cases.js";
import { fixTurn } from "./fixing.js";
import { badges, facts, PRIVATE, withheld } from "./list.js";

const bubble = (said, side, instead) =>
  said &&
  text(
    said === PRIVATE ? instead || withheld() : withMasks(said),
    `bubble ${side} ${said === PRIVATE ? "withheld" : ""}`,
  );

function source({ bot, best }) {
  if (!best) return null;
  const named = `${botName(best.bot)} · ${best.question} · ${percent(best.confidence)}`;
  return h("small", { class: "text" }, bot ? named : t(`Nearest: ${named}`, `最接近：${named}`));
}

function turnView(turn, place, changed) {
  const { label, tone } = outcomes()[turn.outcome] ?? {};
  const thumbs = { RATING_UP: badge(t("Liked", "好评"), "good"), RATING_DOWN: badge(t("Disliked", "差评"), "bad") };
  const fix =
    may("fix_turn") && button(t("Fix", "修正"), () => void fixTurn(turn, place > 0, changed), { kind: "small" });
  const keptView = (kept) =>
    row(
      badge(t("Test case", "测试用例"), "accent"),
      h("small", { class: "text" }, wanted(kept)),
      may("remove_kept_case") && button(t("Undo", "撤销"), () => undoFix(kept, changed), { kind: "quiet small" }),
    );
  return h(
    "div",
    { class: "turn", title: date(turn.time, { timeStyle: "medium" }) },
    bubble(turn.text, "user"),
    h(
      "div",
      { class: "reply" },
      bubble(turn.reply, "bot", turn.task_step),
      h("div", { class: "row about-turn" }, label && badge(label, tone), thumbs[turn.rating], source(turn), fix),
      turn.kept.map(keptView),
    ),
  );
}

const handoffLink = (key) =>
  linkButton(t("Read the rest in the inbox", "查看人工接待的内容"), `#/inbox/${key}`, "small");

export function transcriptView(id) {
  const view = loaded(async () => {
    const { summary, session_id, turns, handoff_keys } = await call("get_transcript", { id });
    return [
      row(badges(summary), h("small", { class: "text" }, facts(summary))),
      h(
        "section",
        { class: "card logged-turns", "aria-label": t("Transcript", "会话内容") },
        turns.map((turn, place) => turnView(turn, place, view.reload)),
      ),
      may("get_handoff") && handoff_keys.length > 0 && row(handoff_keys.map(handoffLink)),
      h("small", {}, t("Session: ", "会话 ID："), h("code", {}, session_id)),
    ];
  });
  return view;
}
