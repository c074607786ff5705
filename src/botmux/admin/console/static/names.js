// What the console calls bots, outcomes, masks and people.

import { t } from "./language.js";

/** The names may come from a bot folder, so "constructor" must not find anything. */
export const lookUp = (names, name) => (Object.hasOwn(names, name) ? names[name] : name);

export function botName(name) {
  const names = {
    faq: t("FAQ", "常见问题"),
    chitchat: t("Chit-chat", "闲聊"),
    kg: t("Knowledge graph", "知识图谱"),
    task: t("Tasks", "任务"),
    reader: t("Documents", "文档"),
    router: t("Router", "路由"),
    encoder: t("Encoder", "编码器"),
    out_of_scope: t("Out of scope", "拒答清单"),
    wordings: t("Model-written wordings", "模型生成的问法"),
    fallback: t("Fallback bot", "兜底机器人"),
    aliases: t("The graph's aliases", "图谱别名"),
    examples: t("The graph's example questions", "图谱示例问句"),
    clicks: t("Clicks on documents", "文档点击记录"),
    files: t("Other files", "其他文件"),
    settings: t("Settings", "设置"),
  };
  return lookUp(names, name);
}

export const outcomes = () => ({
  OUTCOME_ANSWERED: { label: t("Answered", "已回答"), tone: "good" },
  OUTCOME_PROMPTED: { label: t("Asked for more", "追问"), tone: "info" },
  OUTCOME_CLARIFY: { label: t("Did you mean", "请用户选择"), tone: "warn" },
  OUTCOME_DECLINED: { label: t("Declined", "未回答"), tone: "plain" },
  OUTCOME_HANDOFF: { label: t("Handed off", "转人工"), tone: "accent" },
  OUTCOME_UNAVAILABLE: { label: t("Bot down", "服务不可用"), tone: "bad" },
});

/** A logged text, with its masks in the reader's language. */
export function withMasks(logged) {
  const masks = { "[number]": "[号码]", "[email]": "[邮箱]", "[slot]": "[填写的信息]", "[private]": "[隐私]" };
  const chinese = logged.replace(/\[[a-z]+\]/g, (mask) => lookUp(masks, mask));
  return t(logged, chinese);
}

/** Who did something, from the name that the server recorded. */
export function personName(name) {
  if (name === "admin:") return t("Admin key", "管理密钥");
  if (name.startsWith("os:")) return t(`${name.slice(3)} (command line)`, `${name.slice(3)}（命令行）`);
  return name || t("Not signed in", "未登录");
}
