// The graph's wide sheets, such as a price list. Changes to them go live through the Publish page.

import { call } from "../api.js";
import { count, t } from "../language.js";
import { isBuilding, preview, rowsChanged } from "../publish/work.js";
import { button, heading, pager, row, searchBox, select } from "../ui/controls.js";
import { confirmed } from "../ui/dialogs.js";
import { debounced, fill, h, text } from "../ui/dom.js";
import { empty, loaded, notice } from "../ui/states.js";
import { dropRows, isEffective, keep, newChange, rowChanges } from "./changes.js";
import { grid } from "./grid.js";

const PAGE = 50;
const asked = { file: "", worksheet: "", query: "", offset: 0 };

const noSheets = () =>
  empty(
    "sheets",
    t("No sheet to edit", "没有可编辑的表格"),
    t(
      "A price list, or any table with a row for each thing, appears here once bot.yaml names it under kg.sheets.",
      "在 bot.yaml 的 kg.sheets 中登记价目表（或其他每行一项的表格）后，它就会出现在这里。",
    ),
  );

const unpublished = () =>
  notice(
    "warn",
    t("Customers get another version of this sheet", "客户看到的不是这张表格的当前内容"),
    text(
      t(
        "That is so after a rollback, a candidate or a change on disk. The next publish takes the sheet as it is here. To go back to an earlier one, restore it under Publish.",
        "回滚、构建候选版本或直接改过磁盘上的文件后会这样。下次发布将以这里的内容为准；如需改回，请在“发布”页面恢复之前的文件。",
      ),
    ),
  );

function pendingBar(reload) {
  const rows = rowChanges.filter(isEffective).length;
  const review = () => (void preview(), (location.hash = "#/publish"));
  const discard = () =>
    void confirmed(
      t("Discard the changes?", "放弃这些修改？"),
      t("What you typed into the sheets is dropped.", "你在表格中输入的内容将被丢弃。"),
      t("Discard", "放弃"),
      () => (dropRows(), rowsChanged(), reload()),
    );
  const many = count(rows, "row", "rows", "行");
  return (
    rows > 0 && [
      h("span", { role: "status" }, t(`${many} changed, not published yet`, `已修改 ${many}，尚未发布`)),
      row(button(t("Discard", "放弃"), discard), button(t("Preview", "预览"), review, { kind: "primary" })),
    ]
  );
}

export function sheetsPage({ title, overview }) {
  const [pickers, bar] = [h("div", { class: "row" }), h("div", { class: "pending spread wraps" })];
  const ask = (changes) => (Object.assign(asked, { offset: 0 }, changes), view.reload());
  const drawBar = () => fill(bar, !isBuilding() && pendingBar(view.reload));
  let sheet;

  async function addRow() {
    keep(newChange(sheet));
    await view.reload();
    view.querySelector("tbody textarea:not([readonly])")?.focus();
  }

  function whyNot() {
    if (overview.obstacle !== "OBSTACLE_UNSPECIFIED") return t("This server cannot publish.", "这台服务器无法发布。");
    if (isBuilding()) return t("A build is under way. Come back when it has ended.", "正在构建，请在构建结束后再来。");
    return (
      !sheet.writable && t("It has the old .xls format. Save it as .xlsx.", "它是旧的 .xls 格式，请另存为 .xlsx。")
    );
  }

  const picker = (label, names, value, choose) =>
    names.length > 1 &&
    select(
      label,
      names.map((name) => [name, name]),
      value,
      choose,
    );
  const view = loaded(async () => {
    sheet = await call("get_sheet", asked).catch((error) => {
      Object.assign(asked, { file: "", worksheet: "" }); // It may be gone, so that Try again opens the first.
      throw error;
    });
    tools.hidden = !sheet.files.length;
    drawBar();
    if (!sheet.files.length) return noSheets();
    const obstacle = whyNot();
    sheet.writable = !obstacle;
    add.hidden = !sheet.writable;
    fill(
      pickers,
      picker(t("Sheet", "表格"), sheet.files, sheet.file, (file) => ask({ file, worksheet: "" })),
      picker(t("Worksheet", "工作表"), sheet.worksheets, sheet.worksheet, (worksheet) => ask({ worksheet })),
    );
    return [
      obstacle && notice("warn", t("This sheet can only be read", "这张表格只能查看"), text(obstacle)),
      sheet.unpublished && unpublished(),
      h("small", { class: "text" }, `${sheet.file} · ${count(sheet.total, "row", "rows", "行")}`),
      grid(sheet, () => (rowsChanged(), drawBar())),
      pager(asked.offset, PAGE, sheet.total, (offset) => ask({ offset })),
    ];
  });
  const oninput = debounced(() => ask({ query: search.querySelector("input").value.trim() }));
  const search = searchBox(t("Search the rows", "搜索表格内容"), { oninput, value: asked.query, maxLength: 200 });
  const add = button(t("Add a row", "添加一行"), addRow, { icon: "add" });
  const tools = row(search, pickers, add);
  tools.hidden = true;
  const about = t(
    "Change prices and other facts. Customers get them once you have previewed and published.",
    "修改价格等信息。预览并发布后才会对客户生效。",
  );
  return h("div", { class: "page" }, heading(title, about), tools, view, bar);
}
