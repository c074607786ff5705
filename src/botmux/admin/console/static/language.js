// The console's language, and how it writes numbers and times. Each text stands beside its translation.

const isChinese = () => (localStorage.getItem("botmux.language") ?? navigator.language).startsWith("zh");
let chinese = isChinese();

export const t = (english, inChinese) => (chinese ? inChinese : english);
export const locale = () => t(navigator.language.startsWith("en") ? navigator.language : "en", "zh-CN");

export function switchLanguage() {
  localStorage.setItem("botmux.language", chinese ? "en" : "zh");
  chinese = isChinese();
}

export const number = (value, options) => Number(value).toLocaleString(locale(), options);
export const percent = (share) => number(share, { style: "percent", maximumFractionDigits: share < 0.1 ? 1 : 0 });

/** "3 entries", "1 entry" or "3 个条目". */
export const count = (value, one, many, inChinese) =>
  `${number(value)} ${t(Number(value) === 1 ? one : many, inChinese)}`;

export function duration(milliseconds) {
  const short = (value) => number(value, value < 1 ? { maximumFractionDigits: 2 } : { maximumSignificantDigits: 2 });
  return milliseconds < 1000 ? `${short(milliseconds)} ms` : `${short(milliseconds / 1000)} s`;
}

export function size(bytes) {
  const [unit, name] = bytes < 2 ** 10 ? [1, "B"] : bytes < 2 ** 20 ? [2 ** 10, "KB"] : [2 ** 20, "MB"];
  return `${number(bytes / unit, { maximumFractionDigits: 1 })} ${name}`;
}

export const date = (seconds, options = { dateStyle: "medium", timeStyle: "short" }) =>
  new Date(seconds * 1000).toLocaleString(locale(), options);

export function ago(seconds) {
  const past = Date.now() / 1000 - seconds;
  if (past < 60) return t("just now", "刚刚");
  const [unit, length] = past < 3600 ? ["minute", 60] : past < 86400 ? ["hour", 3600] : ["day", 86400];
  return new Intl.RelativeTimeFormat(locale()).format(-Math.floor(past / length), unit);
}
