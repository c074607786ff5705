// The record of who changed what.

import { call } from "../api.js";
import { date, t } from "../language.js";
import { lookUp, personName } from "../names.js";
import { isReleaseId, listReleases, releaseName } from "../releases/names.js";
import { badge, card, pager, row, select, table } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { empty, loaded } from "../ui/states.js";
import { roles } from "./roles.js";

const PAGE = 50;
// No name holds a star, and the empty name is that of an open server's callers.
const EVERYONE = "*";

const actions = () => ({
  add_entry: t("Added an entry", "新增条目"),
  change_entry: t("Changed an entry", "修改条目"),
  delete_entry: t("Deleted an entry", "删除条目"),
  undo_edit: t("Undid an edit", "撤销编辑"),
  resolve_clash: t("Settled a clash", "处理冲突"),
  answer_gap: t("Answered a gap", "补充答案"),
  dismiss_gap: t("Dismissed a gap", "忽略待补充问题"),
  restore_gap: t("Brought back a gap", "恢复待补充问题"),
  accept_suggestions: t("Accepted suggestions", "采纳建议"),
  dismiss_suggestions: t("Dismissed suggestions", "忽略建议"),
  restore_suggestions: t("Brought back suggestions", "恢复建议"),
  fix_turn: t("Fixed a turn", "修正一轮对话"),
  undo_fix: t("Undid the fix of a turn", "撤销修正"),
  remove_kept_case: t("Removed a test case", "移除测试用例"),
  publish_draft: t("Started a build", "开始构建"),
  publish: t("Published", "发布"),
  build_candidate: t("Built a candidate", "构建候选版本"),
  start_enrichment: t("Had the LLM write wordings", "让大模型生成问法"),
  stop_enrichment: t("Stopped the LLM's wordings", "停止生成问法"),
  use_release: t("Switched release", "切换版本"),
  start_canary: t("Started or changed a canary", "开始或调整灰度"),
  promote_canary: t("Promoted a canary", "灰度转全量"),
  abort_canary: t("Ended a canary", "结束灰度"),
  take_handoff: t("Took a conversation", "接入对话"),
  reply_to_handoff: t("Replied to a customer", "回复客户"),
  end_handoff: t("Ended a conversation", "结束人工对话"),
  mark_left_message: t("Marked a left message", "标记留言"),
  release_session: t("Gave a conversation back", "把对话交还给助手"),
  forget: t("Erased a customer's data", "删除客户数据"),
  forget_session: t("Erased a conversation", "删除对话数据"),
  forget_user: t("Erased a customer's data", "删除客户数据"),
  add_account: t("Added an account", "添加账号"),
  change_account: t("Changed an account", "修改账号"),
  remove_account: t("Removed an account", "删除账号"),
  change_password: t("Changed their password", "修改自己的密码"),
});

/** The server's record is in no language: it has a hand-off's key, a release's id, and a role after an account's name. */
function details(action, subject) {
  if (subject && /_handoff$|_left_message$/.test(action))
    return h("a", { href: `#/inbox/${subject}` }, t("Open the conversation", "打开对话"));
  const [first, ...rest] = subject.split(", ");
  if (/^publish$|_candidate$|_release$|_canary$/.test(action) && isReleaseId(first))
    return text([t("Release ", "版本 "), releaseName(first), rest.length > 0 && ` · ${rest.join(", ")}`]);
  const role = action.endsWith("_account") && rest[0] && roles()[`ROLE_${rest[0].toUpperCase()}`];
  return text(role ? `${first} · ${role.label}` : subject);
}

const cells = ({ time, name, action, subject, failed }) => [
  h("time", {}, date(time)),
  personName(name),
  [lookUp(actions(), action), " ", failed && badge(t("Failed", "未成功"), "bad")],
  details(action, subject),
];

export function activityView() {
  let [person, offset] = [EVERYONE, 0];
  const go = (name, at) => (([person, offset] = [name, at]), view.reload());
  const view = loaded(async () => {
    const request = { offset, limit: PAGE, ...(person !== EVERYONE && { name: person }) };
    const { records, total, names } = await call("list_audit_records", request);
    await listReleases().catch(() => {}); // Only to name them. A server that is fixed to one release lists none.
    if (!names.length) return empty("accounts", t("Nobody has changed anything yet", "还没有任何操作记录"));
    const people = [[EVERYONE, t("Everyone", "所有人")], ...names.map((name) => [name, personName(name)])];
    const headers = [t("When", "时间"), t("Who", "操作人"), t("What", "操作"), t("Details", "详情")];
    return [
      row(select(t("Who", "操作人"), people, person, (name) => go(name, 0))),
      card("", table(headers, records.map(cells))),
      pager(offset, PAGE, total, (at) => go(person, at)),
    ];
  });
  return view;
}
