// What the console calls the roles.

import { t } from "../language.js";

export const roles = () => ({
  ROLE_VIEWER: {
    label: t("Viewer", "查看者"),
    about: t("Reads answers, conversations and reports, and tries the assistant.", "查看问答、对话和报表，试用助手。"),
  },
  ROLE_AGENT: {
    label: t("Agent", "客服"),
    about: t("Also answers the customers who ask for a person.", "还可以接待要求转人工的客户。"),
  },
  ROLE_EDITOR: {
    label: t("Editor", "编辑"),
    about: t("Also edits, publishes and rolls back content.", "还可以编辑、发布和回滚内容。"),
  },
  ROLE_ADMIN: {
    label: t("Admin", "管理员"),
    about: t("Also changes settings, webhooks and accounts.", "还可以修改设置、webhook 和账号。"),
  },
});
