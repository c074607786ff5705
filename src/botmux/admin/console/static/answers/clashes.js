// Entries that an edit and a published file have changed in different ways.

import { call, may } from "../api.js";
import { count, t } from "../language.js";
import { botName } from "../names.js";
import { badge, button, row } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { loaded, notice } from "../ui/states.js";
import { entryDifference } from "./history.js";

const SHOWN = 10;

function clashView({ bot, id, served, in_file, detail }, settled) {
  const settle = (use_file) => () => call("resolve_clash", { bot, id, use_file }).then(settled);
  return h(
    "li",
    { class: "item" },
    row(badge(botName(bot)), text((served ?? in_file)?.questions[0] ?? id, "strong")),
    text(detail, "muted"),
    entryDifference(served, in_file),
    may("resolve_clash") &&
      row(
        button(t("Keep the edit", "保留编辑"), settle(false), { kind: "small" }),
        button(t("Use the file", "采用文件"), settle(true), { kind: "small" }),
      ),
  );
}

/** Takes no room where there is none. */
export function clashes(changed) {
  const box = loaded(async () => {
    const { clashes: found } = await call("list_clashes");
    if (!found.length) return null;
    const many = count(found.length, "entry was", "entries were", "个条目");
    const about = t(
      "The edit holds until you choose. Below is what using the file would change.",
      "在你做出选择前，以编辑内容为准。下面是采用文件后会发生的变化。",
    );
    const views = found.slice(0, SHOWN).map((clash) => clashView(clash, () => Promise.all([box.reload(), changed()])));
    const title = t(`${many} changed both here and in the file`, `${many}在控制台和文件中都被修改过`);
    return notice("warn", title, text(about), h("ul", { class: "card list" }, views));
  });
  box.replaceChildren();
  return box;
}
