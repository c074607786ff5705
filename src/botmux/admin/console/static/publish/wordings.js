// Has the LLM write customers' wordings, and hands the result to the preview.

import { call } from "../api.js";
import { number, t } from "../language.js";
import { button, card, row } from "../ui/controls.js";
import { h, text } from "../ui/dom.js";
import { loaded, notice, spinner } from "../ui/states.js";
import { decoded, save } from "../ui/transfer.js";

const POLL_MILLISECONDS = 1000;

function counts({ done, due, input_tokens, output_tokens }) {
  const [some, all, input, output] = [done, due, input_tokens, output_tokens].map(number);
  return t(
    `${some} of ${all} items, ${input} tokens in and ${output} out`,
    `${all} 项中已完成 ${some} 项，输入 ${input} 个 token，输出 ${output} 个`,
  );
}

async function written() {
  const { files } = await call("get_enrichment", { with_files: true });
  return files.map(({ name, content }) => ({ name, file: decoded(name, content) }));
}

/** Empty where bot.yaml names no LLM. `stage` takes uploads. */
export function wordingsView(stage) {
  let started = false;
  const act = (method) => async () => {
    await call(method);
    started = true;
    await view.reload();
  };

  function running(enrichment) {
    const line = h("span", {}, enrichment.due ? counts(enrichment) : t("Reading the content", "正在读取内容"));
    // Only the line changes, so that the button keeps the focus.
    const poll = async () => {
      if (!line.isConnected) return;
      const now = await call("get_enrichment").catch(() => enrichment);
      if (!now.running) return view.reload();
      if (now.due) line.textContent = counts(now);
      setTimeout(poll, POLL_MILLISECONDS);
    };
    setTimeout(poll, POLL_MILLISECONDS);
    const title = t("Requests that are under way are finished first", "会先等已发出的请求完成");
    return [spinner(line), row(button(t("Stop", "停止"), act("stop_enrichment"), { title }))];
  }

  function ended(enrichment) {
    const { error, ready, done, due } = enrichment;
    const preview = async () => {
      const uploads = await written();
      return uploads.length ? stage(uploads) : view.reload();
    };
    const download = async () => (await written()).forEach(({ name, file }) => name.endsWith(".csv") && save(file));
    return [
      error && notice("bad", t("Writing wordings stopped", "生成问法中断了"), text(error)),
      (ready || started) && due > 0 && text(counts(enrichment)),
      started && !ready && !error && !due && text(t("The wordings are up to date.", "问法已是最新。")),
      row(
        ready && button(t("Preview the wordings", "预览问法"), preview, { kind: "primary" }),
        ready && button(t("Download", "下载"), download, { icon: "download" }),
        button(done < due ? t("Go on writing", "继续生成") : t("Write wordings", "生成问法"), act("start_enrichment")),
      ),
    ];
  }

  const view = loaded(async () => {
    const enrichment = await call("get_enrichment");
    if (!enrichment.host) return null;
    const about = t(
      `An LLM writes the ways in which customers may ask for your content, so that more of them get an answer. Customers never see these. New and changed content is sent to ${enrichment.host}.`,
      `让大模型写出用户可能的问法，使更多提问得到回答。用户不会看到这些问法。新增和改动过的内容会发送到 ${enrichment.host}。`,
    );
    const state = enrichment.running ? running(enrichment) : ended(enrichment);
    return card(t("Customers' wordings", "用户问法"), text(about, "muted"), state);
  });
  return view;
}
