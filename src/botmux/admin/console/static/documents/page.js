// The documents of the release that is served. The address of one is #/documents/FILE.

import { call, may } from "../api.js";
import { number, t } from "../language.js";
import { badge, card, heading, linkButton, pager, row, searchBox, table } from "../ui/controls.js";
import { debounced, h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { warnings } from "./left-out.js";
import { readingView } from "./reading.js";

const PAGE = 50;

const documentRow = ({ file, title, passages, left_out }) => [
  [h("a", { class: "text document", href: `#/documents/${encodeURIComponent(file)}` }, file), text(title, "muted")],
  passages ? number(passages) : badge(t("None", "无"), "bad"),
  number(Object.values(left_out).reduce((sum, count) => sum + count, 0)),
  row(warnings(left_out)),
];

function documents() {
  let asked = { query: "", offset: 0 };
  const ask = (changes) => ((asked = { ...asked, offset: 0, ...changes }), list.reload());
  const list = loaded(async () => {
    const { documents: found, total } = await call("list_documents", asked);
    if (!total && asked.query) return empty("search", t("No document matches", "没有匹配的文档"));
    if (!total) {
      return empty(
        "documents",
        t("No documents yet", "还没有文档"),
        t("The bot can answer from manuals and help pages.", "机器人可以根据说明书和帮助页面回答问题。"),
        may("create_draft") && linkButton(t("Upload documents", "上传文档"), "#/publish"),
      );
    }
    const headers = [t("Document", "文档"), t("Passages", "段落数"), t("Left out", "未采用"), ""];
    return [
      card(null, table(headers, found.map(documentRow))),
      pager(asked.offset, PAGE, total, (offset) => ask({ offset })),
    ];
  });
  const oninput = debounced(() => ask({ query: search.querySelector("input").value.trim() }));
  const search = searchBox(t("Search files and titles", "搜索文件名和标题"), { oninput, maxLength: 200 });
  return [row(search), list];
}

export function documentsPage({ title, tab }) {
  const about = t("How each document was read, and what was left out.", "查看每份文档的解析结果，以及未采用的内容。");
  return h("div", { class: "page" }, tab ? readingView(decodeURIComponent(tab)) : [heading(title, about), documents()]);
}
