// The change that is being put together, previewed or built. It outlives the page.

import { offerUndo } from "../answers/history.js";
import { call } from "../api.js";
import { size, t } from "../language.js";
import { callNaming } from "../releases/names.js";
import { asRequest, dropRows, isEffective, keep, rowChanges, storeRows } from "../sheets/changes.js";
import { pause } from "../ui/dom.js";
import { encoded } from "../ui/transfer.js";

const MAX_BYTES = 90 * 2 ** 20;
const BUILDING = "botmux.draft";
const POLL_MILLISECONDS = 700;

export const work = {
  uploads: [],
  removals: [],
  // The changes to rows that the draft was made from.
  rows: [],
  // Kept here, since each new preview draws its checkbox anew.
  candidate: false,
  draft: null,
  reading: false,
  error: null,
  changed: () => {},
};
let latest = 0;

export const isBuilding = () => work.draft?.state === "DRAFT_STATE_BUILDING";

function set(changes) {
  Object.assign(work, changes);
  work.changed();
}

export const pendingRows = () => rowChanges.filter(isEffective);

export function discard(candidate = false) {
  latest++;
  const dropped = pendingRows();
  dropRows();
  const bringBack = () => (dropped.forEach(keep), rowsChanged(), work.changed());
  if (dropped.length)
    offerUndo(t("The changes to the sheet are discarded.", "已放弃对表格的修改。"), bringBack, () => {});
  set({ uploads: [], removals: [], candidate, draft: null, reading: false, error: null });
}

/** The preview no longer says what publishing would do. */
export function rowsChanged() {
  latest++;
  Object.assign(work, { draft: null, reading: false, error: null });
}

/** An upload is a `file` and the `name` that it gets. With no uploads and no removals, the folder is built as it is. */
export async function preview(uploads = work.uploads, removals = work.removals) {
  const mine = ++latest;
  const rows = pendingRows();
  set({ uploads, removals, rows, draft: null, reading: true, error: null });
  try {
    if (uploads.reduce((sum, { file }) => sum + file.size, 0) > MAX_BYTES) {
      throw new Error(t(`Upload ${size(MAX_BYTES)} at most at a time.`, `每次最多上传 ${size(MAX_BYTES)}。`));
    }
    const twice = uploads.find(({ name }, index) => uploads.findIndex((other) => other.name === name) < index);
    if (twice)
      throw new Error(
        t(
          `Two files would become ${twice.name}. Choose another use for one.`,
          `有两个文件都会成为 ${twice.name}，请更改其中一个的用途。`,
        ),
      );
    const sending = async ({ name, file }) => ({ name, own_name: file.name, content: await encoded(file) });
    const sent = await Promise.all(uploads.map(sending));
    const { draft } = await call("create_draft", { uploads: sent, removals, rows: rows.map(asRequest) });
    if (mine === latest) set({ draft, reading: false });
  } catch (error) {
    if (mine === latest) set({ error, reading: false });
  }
}

async function follow(id) {
  const mine = ++latest;
  sessionStorage.setItem(BUILDING, id);
  do {
    try {
      const { draft } = await call("get_draft", { id });
      const done = draft.state === "DRAFT_STATE_PUBLISHED" && { uploads: [], removals: [], candidate: false };
      if (done) dropRows(rowChanges.filter((change) => change.draft === id));
      if (mine === latest) set({ draft, candidate: draft.candidate, error: null, ...done });
    } catch (error) {
      // The build goes on while the server is away.
      if (mine === latest) set({ error, draft: error.code === "UNAVAILABLE" ? work.draft : null });
    }
    if (isBuilding()) await pause(POLL_MILLISECONDS);
  } while (isBuilding() && mine === latest);
  sessionStorage.removeItem(BUILDING);
}

export async function publish(confirmed) {
  const { draft } = await callNaming("publish_draft", { id: work.draft.id, confirmed, candidate: work.candidate });
  for (const change of work.rows) change.draft = draft.id;
  storeRows();
  set({ draft });
  follow(draft.id);
}

/** Takes up a build that was running when the tab was reloaded. */
export function resume() {
  const id = sessionStorage.getItem(BUILDING);
  if (id && !work.draft) follow(id);
}
