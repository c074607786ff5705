// What was left out of a document, and why.

import { number, t } from "../language.js";
import { badge, card } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";

// For each reason: its name, what it means, and whether the operator should look at it.
const reasons = () => ({
  hidden: [
    t("Hidden text", "隐藏文字"),
    t("Readers do not see it. Unhide it to have it used.", "读者看不到这些文字。如需使用，请取消隐藏。"),
    true,
  ],
  unreadable: [
    t("No text", "没有文字"),
    t("A blank page, a scan or an unreadable font. Try OCR.", "空白页、扫描件或无法识别的字体。可尝试 OCR。"),
    true,
  ],
  struck: [t("Struck out", "删除线文字"), t("It no longer holds, like an old price.", "内容已作废，例如原价。")],
  navigation: [t("Navigation", "导航"), t("Menus, banners, footers and bare links.", "菜单、横幅、页脚和纯链接。")],
  contents: [t("Contents", "目录"), t("These lines only point to pages.", "这些行只是指向页码。")],
  margin: [
    t("Page margins", "页眉页脚"),
    t("Running heads, page numbers and slanted text.", "页眉、页脚、页码和倾斜的文字。"),
  ],
  picture: [t("Picture labels", "图片标注"), t("They mean little without the picture.", "离开图片后没有意义。")],
  boilerplate: [t("Boilerplate", "固定套话"), t("Copyright lines and the like.", "版权声明等。")],
  empty: [t("Empty sections", "空章节"), t("Headings with no text under them.", "标题下没有正文。")],
});

const about = (reason) => reasons()[reason] ?? [reason];

export const pageName = (page) => page > 0 && t(`Page ${page}`, `第 ${page} 页`);

/** Badges for the reasons that the operator should look at. */
export const warnings = (counts) =>
  Object.keys(counts).map((reason) => about(reason)[2] && badge(about(reason)[0], "warn"));

function group({ reason, count, samples }) {
  const [name, meaning, matters] = about(reason);
  const sample = (one) => h("li", {}, one.text && text(one.text), h("small", {}, pageName(one.page)));
  return h(
    "details",
    { open: matters },
    h("summary", {}, name, " ", badge(number(count), matters ? "warn" : "plain")),
    h("small", {}, meaning),
    h("ul", {}, samples.map(sample)),
  );
}

export const leftOutView = (groups) =>
  card(
    t("Left out", "未采用的内容"),
    groups.length ? groups.map(group) : h("small", {}, t("Nothing was left out.", "全部内容均已采用。")),
  );
