// How a conversation can end, and the notice for a log that is not counted yet.

import { t } from "../language.js";
import { notice } from "../ui/states.js";

export const resolutions = () => ({
  RESOLUTION_RESOLVED: { label: t("Resolved", "已解决"), tone: "good" },
  RESOLUTION_HANDED_OFF: { label: t("Handed off", "转人工"), tone: "accent" },
  RESOLUTION_UNANSWERED: { label: t("Unanswered", "未能回答"), tone: "warn" },
  RESOLUTION_DISLIKED: { label: t("Disliked", "收到差评"), tone: "bad" },
  RESOLUTION_ABANDONED: { label: t("Task abandoned", "任务中途放弃"), tone: "info" },
  RESOLUTION_SMALL_TALK: { label: t("Only small talk", "仅闲聊"), tone: "plain" },
});

export const stillCounting = () =>
  notice(
    "info",
    t(
      "The log is still being counted, so some conversations are missing here.",
      "日志仍在统计中，这里暂时缺少部分会话。",
    ),
  );
