// The bot folder's files, and those that were replaced.

import { call } from "../api.js";
import { number, size, t } from "../language.js";
import { button, card, row, table, when } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { decoded, save } from "../ui/transfer.js";

const SHOWN = 2000;

async function fetched({ name, replaced_by }) {
  return decoded(name, (await call("read_file", { name, replaced_by })).content);
}

function fileTable(files, timeHeader, action) {
  const fileRow = (file) => {
    const label = t(`Download ${file.name}`, `下载 ${file.name}`);
    const download = button(label, () => fetched(file).then(save), {
      kind: "quiet small",
      icon: "download",
      bare: true,
    });
    return [text(file.name), size(file.size), when(file.time), row(action(file), download)];
  };
  return [
    table([t("File", "文件"), t("Size", "大小"), timeHeader, ""], files.slice(0, SHOWN).map(fileRow)),
    files.length > SHOWN &&
      h("small", {}, t(`The first ${number(SHOWN)} are shown.`, `仅显示前 ${number(SHOWN)} 项。`)),
  ];
}

/** `actions` can `stage` uploads and `remove` a file. There are none where the server cannot publish. */
export function filesView({ files, replaced }, actions) {
  const removal = ({ name }) =>
    actions &&
    button(t(`Remove ${name}`, `移除 ${name}`), () => void actions.remove(name), {
      kind: "quiet small",
      icon: "trash",
      bare: true,
    });
  const restoring = (file) => {
    const restore = async () => actions.stage([{ name: file.name, file: await fetched(file) }]);
    return actions && button(t("Restore", "恢复"), restore, { kind: "small" });
  };
  return [
    files.length > 0 && card(t("Files", "现有文件"), fileTable(files, t("Changed", "修改时间"), removal)),
    replaced.length > 0 &&
      card(t("Replaced files", "被替换的文件"), fileTable(replaced, t("Replaced", "替换时间"), restoring)),
  ];
}
