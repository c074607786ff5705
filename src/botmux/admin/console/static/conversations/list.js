// Logged conversations: filters, a search, and pages.

import { call } from "../api.js";
import { count, date, t } from "../language.js";
import { botName, withMasks } from "../names.js";
import { resolutions, stillCounting } from "../reports/resolutions.js";
import { channelName, channelPicker, periodPicker, scope } from "../reports/scope.js";
import { badge, button, choice, row, searchBox, select } from "../ui/controls.js";
import { debounced, fill, h, text } from "../ui/dom.js";
import { empty, loaded, spinner } from "../ui/states.js";

const PAGE = 25;
const TYPING_MILLISECONDS = 300;
const NO_FILTERS = {
  query: "",
  resolution: "RESOLUTION_UNSPECIFIED",
  bot: "",
  only_missed: false,
  with_test_chats: false,
};
// They outlive the page, so that one comes back from a conversation to the same place.
const filters = { ...NO_FILTERS };
// The token of each page so far, and what they are the pages of.
const pages = { tokens: [""], of: "" };

export function showConversations(resolution) {
  Object.assign(filters, NO_FILTERS, { resolution });
  location.hash = "#/conversations";
}

export const PRIVATE = "[private]";
export const withheld = () => t("Not logged, since it may be personal", "可能含有个人信息，未记录");

export const facts = ({ started, channel, bots, turns }) =>
  [date(started), channelName(channel), count(turns, "turn", "turns", "轮"), ...bots.map(botName)].join(" · ");

export function badges({ resolution, missed, test_chat }) {
  const { label, tone } = resolutions()[resolution];
  return [
    test_chat && badge(t("Test chat", "测试对话")),
    missed > 0 && h("small", {}, count(missed, "miss", "misses", "处没答好")),
    badge(label, tone),
  ];
}

const itemView = (one) =>
  h(
    "li",
    {},
    h(
      "a",
      { class: "item logged", href: `#/conversations/${encodeURIComponent(one.id)}` },
      h(
        "div",
        { class: "spread wraps" },
        one.opening === PRIVATE
          ? text(withheld(), "muted")
          : text(withMasks(one.opening) || t("(No words)", "（没有文字）"), "strong clamp"),
        row(badges(one)),
      ),
      h("small", { class: "text" }, facts(one)),
    ),
  );

const items = (transcripts) => transcripts.length > 0 && h("ul", { class: "card list" }, transcripts.map(itemView));

function nothing() {
  const about = filters.with_test_chats
    ? t("Try a longer period, or fewer filters.", "试试更长的时间范围，或减少筛选条件。")
    : t(
        "Try a longer period, or fewer filters. Tick “Test chats” to see your own.",
        "试试更长的时间范围，或减少筛选条件。勾选“测试对话”可以看到你自己的对话。",
      );
  return empty("conversations", t("No conversation found", "没有找到会话"), about);
}

export function conversationList(overview) {
  let latest = 0;

  function pager(next) {
    const go = (tokens) => ((pages.tokens = tokens), list.reload(), scrollTo(0, 0));
    const page = pages.tokens.length;
    return (
      (next || page > 1) &&
      h(
        "div",
        { class: "pager" },
        h("small", {}, t(`Page ${page}`, `第 ${page} 页`)),
        button(t("Newer", "较新"), () => go(pages.tokens.slice(0, -1)), { disabled: page === 1 }),
        button(t("Older", "较早"), () => go([...pages.tokens, next]), { disabled: !next }),
      )
    );
  }

  /** The server reads a stretch of the log for each call. This goes on until the page is full, and shows how far it is. */
  const list = loaded(async () => {
    const [mine, found, request] = [++latest, [], { ...filters, scope: scope() }];
    if (pages.of !== JSON.stringify(request)) Object.assign(pages, { tokens: [""], of: JSON.stringify(request) });
    let [page_token, counting] = [pages.tokens.at(-1), false];
    while (true) {
      const response = await call("list_transcripts", { ...request, page_token, limit: PAGE - found.length });
      if (mine !== latest || !list.isConnected) return null;
      channels.offer(response.channels);
      found.push(...response.transcripts);
      [page_token, counting] = [response.next_page_token, counting || response.counting];
      if (!page_token || found.length === PAGE) break;
      const reached = date(response.read_back_to);
      fill(list, items(found), spinner(t(`Searched back to ${reached}…`, `已查到 ${reached}…`)));
    }
    return [counting && stillCounting(), items(found) || nothing(), pager(page_token)];
  });

  const set = (name) => (value) => ((filters[name] = value), list.reload());
  const tick = (name, label) =>
    choice(
      label,
      h("input", { type: "checkbox", checked: filters[name], onchange: (e) => set(name)(e.target.checked) }),
    );
  const search = searchBox(t("Search messages and replies", "搜索消息和回复"), {
    value: filters.query,
    maxLength: 200,
    oninput: debounced(() => set("query")(search.querySelector("input").value.trim()), TYPING_MILLISECONDS),
  });
  const channels = channelPicker(list.reload);
  const endings = Object.entries(resolutions()).map(([name, { label }]) => [name, label]);
  // The log may hold a bot that has been removed since it was chosen.
  const bots = [...new Set([...overview.bots, filters.bot])].filter(Boolean).map((bot) => [bot, botName(bot)]);
  return [
    row(
      search,
      periodPicker(list.reload),
      channels,
      select(
        t("Outcome", "结果"),
        [[NO_FILTERS.resolution, t("Any outcome", "全部结果")], ...endings],
        filters.resolution,
        set("resolution"),
      ),
      select(t("Bot", "机器人"), [["", t("All bots", "全部机器人")], ...bots], filters.bot, set("bot")),
    ),
    h(
      "div",
      { class: "row", style: { "column-gap": "20px" } },
      tick("only_missed", t("Only with a declined or disliked turn", "只看有未回答或差评的")),
      tick("with_test_chats", t("Test chats", "测试对话")),
    ),
    list,
  ];
}
