// The releases of the bot folder: go back to one, or try one as a canary.

import { call, isAdmin, may } from "../api.js";
import { t } from "../language.js";
import { botName } from "../names.js";
import { badge, button, heading, row } from "../ui/controls.js";
import { confirmed } from "../ui/dialogs.js";
import { h, text } from "../ui/dom.js";
import { loaded, notice } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { activeCanary, hasTraffic, pastCanaries, planCanary, verdictView } from "./canaries.js";
import { callNaming, listReleases, releaseName, summaryOf, titleOf } from "./names.js";

const REFRESH_SECONDS = 3;

function releaseView(release, expected, active, changed) {
  const { id, current, parts } = release;
  const name = titleOf(release);
  async function switchOver() {
    await callNaming("use_release", { release: id, expected });
    toast(t(`The release of ${name} is answering now.`, `${name} 的版本已生效。`));
    await changed();
  }

  const about = t(
    "All traffic goes to it at once, and a release that is being tried as a canary stops. The bot folder's files and your edits stay as they are.",
    "全部流量会立即切换到这个版本，正在灰度的版本随之停止。机器人目录中的文件和你的编辑保持不变。",
  );
  const use = () =>
    void confirmed(
      t(`Use the release of ${name}?`, `切换到 ${name} 的版本？`),
      `${summaryOf(release)}\n\n${about}`,
      t("Use it", "切换"),
      switchOver,
    );
  const bots = Object.entries(parts)
    .filter(([name]) => name !== "encoder" && name !== "router")
    .sort();
  return h(
    "li",
    { class: "item" },
    h(
      "div",
      { class: "spread wraps" },
      row(
        text(name, "strong"),
        current && badge(t("In use", "使用中"), "good"),
        active?.plan.release === id && badge(t("Canary", "灰度中"), "warn"),
        h("code", { class: "muted" }, id),
      ),
      !current &&
        may("use_release") &&
        row(
          !active &&
            button(t("Start a canary", "开始灰度"), () => void planCanary({ plan: { release: id } }, changed), {
              kind: "small",
            }),
          button(t("Use this release", "切换到此版本"), use, { kind: "small" }),
        ),
    ),
    text(summaryOf(release)),
    h(
      "dl",
      { class: "parts" },
      bots.map(([name, report]) => [h("dt", {}, botName(name)), h("dd", { title: report }, report.split("\n")[0])]),
    ),
  );
}

export function releasesPage({ title, overview, refreshOverview }) {
  const fixed = overview.obstacle === "OBSTACLE_RELEASE_FOLDER";
  const changed = () => Promise.all([view.reload(), refreshOverview()]);
  const view = loaded(async () => {
    // Before the calls, so that the page also comes back by itself after the server has restarted.
    view.reloadIn(REFRESH_SECONDS);
    const [releases, { canaries }] = await Promise.all([fixed ? [] : listReleases(), call("list_canaries")]);
    const active = canaries.slice(0, 1).find(hasTraffic);
    const inUse = releases.find((release) => release.current)?.id;
    const advice = t("Serve a bot folder to change releases here.", "如需在这里切换版本，请以机器人目录启动服务。");
    return [
      verdictView(view.reload),
      active && activeCanary(active, changed),
      fixed
        ? notice(
            "warn",
            [t("This server is fixed to release ", "这台服务器固定运行版本 "), releaseName(overview.release)],
            text(advice),
          )
        : h(
            "ul",
            { class: "card list" },
            releases.map((release) => releaseView(release, inUse, active, changed)),
          ),
      pastCanaries(canaries.filter((canary) => canary !== active)),
    ];
  });
  const service = () => void planCanary({ plan: {} }, changed, ["router", ...overview.bots]);
  return h(
    "div",
    { class: "page" },
    heading(
      title,
      t(
        "Each build is a release. Go back to one, or try one on a share of the traffic.",
        "每次构建产生一个版本。可以回滚，也可以先用部分流量灰度。",
      ),
      isAdmin() && button(t("Canary a service", "灰度单个服务"), service),
    ),
    view,
  );
}
