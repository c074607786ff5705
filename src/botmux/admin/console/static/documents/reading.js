// One document, section by section, as the bot has it.

import { call } from "../api.js";
import { count, t } from "../language.js";
import { badge, card, heading, linkButton, pager } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { leftOutView, pageName } from "./left-out.js";

const PAGE = 200;

function passageView({ kind, quotes, lead, page }) {
  const names = { text: t("Paragraph", "段落"), list: t("List", "列表"), table: t("Table", "表格") };
  // Chinese has no space between sentences.
  const joined = () => quotes.map((quote) => quote + (/[^\x00-\u2e7f]$/.test(quote) ? "" : " ")).join("");
  const rows = () => [lead && text(lead, "muted"), quotes.map((quote) => text(quote, "table-row"))];
  return h(
    "div",
    { class: "passage" },
    h("div", {}, badge(names[kind] ?? kind), h("small", {}, pageName(page))),
    h("div", {}, kind === "table" ? rows() : text(joined())),
  );
}

const sectionView = ({ headings, passages }) =>
  card(
    null,
    h(
      "div",
      {},
      headings.length > 1 && h("small", { class: "text" }, headings.slice(0, -1).join(" › ")),
      h("h2", { class: "text" }, headings.at(-1) ?? t("No heading", "无标题")),
    ),
    passages.map(passageView),
  );

export function readingView(file) {
  let offset = 0;
  const go = (to) => ((offset = to), view.reload().then(() => view.scrollIntoView()));
  const view = loaded(async () => {
    const { document: read, sections, left_out } = await call("get_document", { file, offset });
    const facts = [read.file, count(read.passages, "passage", "passages", "个段落"), read.url];
    const advice = t("If it is a scan, run OCR on it.", "如果是扫描件，请先做 OCR。");
    const nothing = () => empty("alert", t("No text was found", "没有找到文字"), advice);
    return [
      heading(
        text(read.title || read.file),
        h("span", { class: "text" }, facts.filter(Boolean).join(" · ")),
        linkButton(t("All documents", "全部文档"), "#/documents"),
      ),
      h(
        "div",
        { class: "reading" },
        h("div", { class: "left-out" }, leftOutView(left_out)),
        h("div", { class: "stack" }, read.passages ? sections.map(sectionView) : nothing()),
      ),
      pager(offset, PAGE, read.passages, go),
    ];
  });
  return view;
}
