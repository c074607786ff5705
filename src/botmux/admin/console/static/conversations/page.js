// Logged conversations, and the test cases kept from them. The address of one is #/conversations/ID.

import { t } from "../language.js";
import { heading, linkButton, tabs } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { noLog } from "../ui/states.js";
import { caseList } from "./cases.js";
import { conversationList } from "./list.js";
import { transcriptView } from "./transcript.js";

export function conversationsPage({ title, overview, tab = "" }) {
  const about = t("What customers said, as the log keeps it.", "客户说过的话，以日志记录的为准。");
  if (tab && tab !== "cases") {
    const back = linkButton(t("All conversations", "全部会话"), "#/conversations");
    return h("div", { class: "page" }, heading(title, about, back), transcriptView(decodeURIComponent(tab)));
  }
  const sections = [
    ["", t("Transcripts", "会话")],
    ["cases", t("Test cases", "测试用例")],
  ];
  const content = tab ? caseList() : overview.log_days ? conversationList(overview) : noLog();
  return h("div", { class: "page" }, heading(title, about), tabs("conversations", sections, tab), content);
}
