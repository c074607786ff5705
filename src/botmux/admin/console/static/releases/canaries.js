// Starting, watching and ending a canary.

import { isAdmin, may } from "../api.js";
import { count, duration, number, percent, t } from "../language.js";
import { botName } from "../names.js";
import { badge, button, card, choice, field, linkButton, row, select, table, when } from "../ui/controls.js";
import { confirmed, formDialog } from "../ui/dialogs.js";
import { h, text } from "../ui/dom.js";
import { notice } from "../ui/states.js";
import { callNaming, releaseName, withNames } from "./names.js";

const states = () => ({
  CANARY_STATE_RUNNING: [t("Running", "进行中"), "warn"],
  CANARY_STATE_PROMOTED: [t("Promoted", "已全量"), "good"],
  CANARY_STATE_ROLLED_BACK: [t("Rolled back", "已回滚"), "bad"],
  CANARY_STATE_ABORTED: [t("Aborted", "已中止"), "plain"],
  CANARY_STATE_FINISHED: [t("Finished", "已结束"), "plain"],
});
const subject = ({ release, service, address }) =>
  release ? releaseName(release) : text(`${botName(service)} @ ${address}`);
// What the last promotion from this tab came to.
let verdict = null;

export const hasTraffic = ({ state, plan }) =>
  state === "CANARY_STATE_RUNNING" || (state === "CANARY_STATE_PROMOTED" && !plan.release);

const percentInput = (share) =>
  h("input", {
    type: "number",
    min: 0.01,
    max: 100,
    step: 0.01,
    value: Math.round(10_000 * share) / 100,
    required: true,
  });

/** With an `id` it changes that canary. With `services`, it also asks which one to try, and where it listens. */
export function planCanary({ id, plan }, changed, services) {
  const weight = percentInput(plan.weight ?? 0.1);
  const disagreement = percentInput(plan.max_disagreement || 0.2);
  const shadow = h("input", { type: "checkbox", checked: plan.shadow });
  const service =
    services &&
    select(
      t("Service", "服务"),
      services.map((name) => [name, botName(name)]),
    );
  const address = services && h("input", { required: true, placeholder: "faq-canary:50051" });
  const hint = t(
    "It is rolled back by itself if it fails, declines or disagrees too often.",
    "如果它出错、拒答或与稳定版不一致的次数过多，会自动回滚。",
  );

  async function onSubmit() {
    const target = services && { service: service.value, address: address.value.trim() };
    const shares = { weight: weight.value / 100, max_disagreement: disagreement.value / 100 };
    await callNaming("start_canary", { id, plan: { ...plan, ...target, ...shares, shadow: shadow.checked } });
    await changed();
  }

  return formDialog({
    title: t("Canary", "灰度发布"),
    body: [
      services && [field(t("Service", "服务"), service), field(t("Its canary's address", "灰度实例的地址"), address)],
      field(t("Share of conversations, in %", "对话占比（%）"), weight, hint),
      field(t("Answers that may differ, in %", "允许不一致的回答（%）"), disagreement),
      choice(t("Only compare: users never see its replies", "仅作对比：用户看不到它的回复"), shadow),
    ],
    submit: plan.weight ? t("Save", "保存") : t("Start", "开始"),
    onSubmit,
  });
}

function promote(id, changed) {
  const untested = h("input", { type: "checkbox" });
  const about = t(
    "The test cases in the bot folder run on both sides. If the canary does as well it gets all traffic, and if not it is rolled back.",
    "将在两侧运行机器人目录中的测试用例。灰度侧表现不差则接收全部流量，否则回滚。",
  );

  async function onSubmit() {
    verdict = await callNaming("promote_canary", { id, allow_untested: untested.checked });
    await changed();
  }

  const body = [
    text(about),
    row(linkButton(t("Upload test cases", "上传测试用例"), "#/publish", "small")),
    choice(t("Go ahead even if there are no test cases", "没有测试用例时也继续"), untested),
  ];
  formDialog({ title: t("Promote the canary?", "全量发布？"), body, submit: t("Promote", "全量发布"), onSubmit });
}

/** It stays until it is closed, since the cases that failed are what has to be mended next. */
export function verdictView(changed) {
  if (!verdict) return null;
  const { canary, regressions } = verdict;
  const [label, tone] = states()[canary.state];
  const close = button(t("Close", "关闭"), () => ((verdict = null), changed()), { kind: "small" });
  const failed = regressions.length > 0 && [
    h("small", {}, t("Cases that only the canary got wrong, and what it said", "只有灰度版答错的用例，以及它的回答")),
    regressions.map((line) => text(line)),
  ];
  return notice(tone, `${label}${t(": ", "：")}${withNames(canary.reason)}`, failed, row(close));
}

function evidenceView(evidence) {
  const turns = Number(evidence?.turns ?? 0);
  if (!turns) return text(t("No turn has been compared yet.", "还没有可对比的对话。"), "muted");
  const side = (label, { errors = 0, declines = 0, seconds = 0 } = {}) => [
    h("strong", {}, label),
    percent(errors / turns),
    percent(declines / turns),
    duration((1000 * seconds) / turns),
  ];
  const [compared, differing] = [count(turns, "turn", "turns", "轮对话"), percent(evidence.disagreements / turns)];
  return [
    table(t(["", "Errors", "No answer", "Mean time"], ["", "出错", "未回答", "平均耗时"]), [
      side(t("Stable", "稳定版"), evidence.stable),
      side(t("Canary", "灰度版"), evidence.canary),
    ]),
    h(
      "small",
      {},
      t(`${compared} compared; ${differing} answered differently.`, `已对比 ${compared}，${differing} 的回答不同。`),
    ),
  ];
}

export function activeCanary({ id, plan, state, started, evidence }, changed) {
  const running = state === "CANARY_STATE_RUNNING";
  const share = percent(running ? plan.weight : 1);
  const label = running ? t("Abort", "中止") : t("Finish", "结束");
  const about = t("All traffic goes to the stable side again.", "全部流量将回到稳定版。");
  const end = () =>
    void confirmed(t("End the canary?", "结束灰度？"), about, label, () =>
      callNaming("abort_canary", { id }).then(changed),
    );
  return card(
    null,
    row(
      h("h2", {}, t("Canary", "灰度发布")),
      subject(plan),
      badge(...states()[state]),
      badge(
        plan.shadow && running
          ? t(`Compared on ${share}`, `对比 ${share} 的对话`)
          : t(`${share} of conversations`, `${share} 的对话`),
      ),
      h("small", {}, when(started)),
    ),
    evidenceView(evidence),
    (plan.service ? isAdmin() : may("abort_canary")) &&
      row(
        running && button(t("Promote", "全量发布"), () => promote(id, changed), { kind: "primary" }),
        running && button(t("Change the share", "调整占比"), () => void planCanary({ id, plan }, changed)),
        button(label, end, { kind: "danger" }),
      ),
  );
}

export function pastCanaries(canaries) {
  const headers = t(["What", "Result", "Why", "Turns", "Started"], ["对象", "结果", "原因", "轮数", "开始时间"]);
  const canaryRow = ({ plan, state, reason, evidence, started }) => [
    subject(plan),
    badge(...states()[state]),
    text(withNames(reason)),
    number(evidence?.turns ?? 0),
    when(started),
  ];
  return canaries.length > 0 && card(t("Past canaries", "灰度记录"), table(headers, canaries.map(canaryRow)));
}
