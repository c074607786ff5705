// The period and the channel that Reports and Conversations share, so that a figure leads to its conversations.

import { t } from "../language.js";
import { select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

// `channel` is null for all, and empty for conversations that have none.
export const chosen = { period: "month", first: "", last: "", channel: null };

const periods = () => ({
  today: { label: t("Today", "今天"), days: [0, 0] },
  yesterday: { label: t("Yesterday", "昨天"), days: [1, 1] },
  week: { label: t("Last 7 days", "最近 7 天"), days: [6, 0] },
  month: { label: t("Last 30 days", "最近 30 天"), days: [29, 0] },
  quarter: { label: t("Last 90 days", "最近 90 天"), days: [89, 0] },
  own: { label: t("Choose days…", "自选日期…") },
});

function daysAgo(days) {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - days)).toISOString().slice(0, 10);
}

/** As the server takes it. */
export function scope() {
  const [first_day, last_day] = periods()[chosen.period].days?.map(daysAgo) ?? [chosen.first, chosen.last];
  return { first_day, last_day, time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone, channel: chosen.channel };
}

export const channelName = (channel) => channel || t("No channel", "未标明渠道");

export function periodPicker(changed) {
  const day = (name, label) => {
    const onchange = () => ((chosen[name] = input.value), changed());
    const input = h("input", { type: "date", "aria-label": label, value: chosen[name], onchange });
    return input;
  };
  const days = h("div", { class: "row" });
  const drawDays = () =>
    fill(days, chosen.period === "own" && [day("first", t("From", "开始日期")), day("last", t("To", "结束日期"))]);

  function pick(period) {
    const { first_day, last_day } = scope();
    Object.assign(chosen, { period, first: first_day, last: last_day });
    drawDays();
    changed();
  }

  drawDays();
  const options = Object.entries(periods()).map(([name, { label }]) => [name, label]);
  return [select(t("Period", "时间范围"), options, chosen.period, pick), days];
}

/** Its `offer` adds the channels that a response names. The chosen one is always among them. */
export function channelPicker(changed) {
  const known = new Set([null, chosen.channel]);
  const onchange = () => ((chosen.channel = [...known][element.selectedIndex]), changed());
  const element = h("select", { "aria-label": t("Channel", "渠道"), class: "channel", onchange });
  const option = (one) =>
    h("option", { selected: one === chosen.channel }, one === null ? t("All channels", "全部渠道") : channelName(one));
  element.offer = (channels) => {
    channels.forEach((channel) => known.add(channel));
    if (element.length < known.size) fill(element, [...known].map(option));
  };
  element.offer([]);
  return element;
}
