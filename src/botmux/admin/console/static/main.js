// The frame around the pages. An address is #/PAGE/TAB.

import { signedInAs } from "./accounts/own.js";
import { accountsPage } from "./accounts/page.js";
import { answersPage } from "./answers/page.js";
import { call, may, refreshCaller } from "./api.js";
import { chatPage } from "./chat/page.js";
import { conversationsPage } from "./conversations/page.js";
import { documentsPage } from "./documents/page.js";
import { gapsPage } from "./gaps/page.js";
import { inboxPage } from "./inbox/page.js";
import { switchLanguage, t } from "./language.js";
import { publishPage } from "./publish/page.js";
import { noteRelease, releaseName } from "./releases/names.js";
import { releasesPage } from "./releases/page.js";
import { reportsPage } from "./reports/page.js";
import { sheetsPage } from "./sheets/page.js";
import { tasksPage } from "./tasks/page.js";
import { trafficPage } from "./traffic/page.js";
import { button } from "./ui/controls.js";
import { fill, h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { failed, spinner } from "./ui/states.js";
import { widgetPage } from "./widget/page.js";

// A page that `needs` a call is shown only to those who may make it.
const allPages = () => [
  { name: "chat", title: t("Chat", "对话"), show: chatPage },
  { name: "inbox", title: t("Inbox", "人工客服"), show: inboxPage, needs: "list_inbox" },
  { name: "answers", title: t("Answers", "问答库"), show: answersPage },
  { name: "sheets", title: t("Sheets", "表格"), show: sheetsPage, needs: "get_sheet" },
  { name: "documents", title: t("Documents", "文档"), show: documentsPage },
  { name: "tasks", title: t("Tasks", "任务"), show: tasksPage },
  { name: "conversations", title: t("Conversations", "会话记录"), show: conversationsPage },
  { name: "gaps", title: t("Gaps", "待补充"), show: gapsPage },
  { name: "publish", title: t("Publish", "发布"), show: publishPage, needs: "create_draft" },
  { name: "widget", title: t("Widget", "聊天窗口"), show: widgetPage },
  { name: "reports", title: t("Reports", "报表"), show: reportsPage },
  { name: "traffic", title: t("Traffic", "流量"), show: trafficPage },
  { name: "releases", title: t("Releases", "版本"), show: releasesPage },
  { name: "accounts", title: t("Accounts", "账号"), show: accountsPage, needs: "list_accounts" },
];
const pages = () => allPages().filter(({ needs }) => !needs || may(needs));
const main = h("main", { tabIndex: -1 });
const sidebar = h("header", { class: "sidebar" });
const logo = h("img", { src: "static/icon.svg", alt: "" });
let overview = null;
let visits = 0;

function drawSidebar(current) {
  document.title = `${current.title} · botmux`;
  const link = ({ name, title }) =>
    h("a", { href: `#/${name}`, "aria-current": name === current.name && "page" }, icon(name), h("span", {}, title));
  const language = button(t("中文", "English"), () => (switchLanguage(), show()), { kind: "quiet", icon: "language" });
  fill(
    sidebar,
    h("div", { class: "brand" }, logo, h("div", {}, h("strong", {}, "botmux"), h("small", {}, overview?.name))),
    h("nav", { "aria-label": t("Pages", "页面") }, pages().map(link)),
    h(
      "div",
      { class: "sidebar-foot" },
      language,
      signedInAs(),
      overview && h("small", {}, t("Release ", "当前版本 "), releaseName(overview.release)),
    ),
  );
}

async function show() {
  const [, name, tab] = location.hash.split("/");
  const named = () => pages().find((one) => one.name === name) ?? pages()[0];
  let page = named();
  const visit = ++visits;
  document.documentElement.lang = t("en", "zh-CN");
  drawSidebar(page);
  fill(main, spinner());

  async function refreshOverview() {
    overview = await call("get_overview");
    noteRelease(overview);
    if (visit === visits) drawSidebar(page);
  }

  try {
    await refreshCaller();
    page = named();
    await refreshOverview();
    if (visit !== visits) return;
    fill(main, page.show({ title: page.title, overview, tab, refreshOverview }));
    (main.querySelector("[data-first]") ?? main).focus({ preventScroll: true });
  } catch (error) {
    if (visit === visits) fill(main, failed(error, show));
  }
}

fill(document.getElementById("app"), sidebar, main);
addEventListener("hashchange", show);
// A file that misses the drop zone would take the console's place.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
show();
