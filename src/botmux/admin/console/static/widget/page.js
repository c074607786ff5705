// Shows the chat widget, and gives the tag that puts it on a site.

import { call } from "../api.js";
import { inLanguage } from "../embedded/panel.js";
import { t } from "../language.js";
import { button, card, field, heading, row, select } from "../ui/controls.js";
import { debounced, fill, h } from "../ui/dom.js";
import { loaded, notice } from "../ui/states.js";
import { toast } from "../ui/toasts.js";
import { preview } from "./preview.js";

const ADDRESS = "botmux.public-address";
const LANGUAGES = { en: "English", zh: "中文" };
const quoted = (value) => `"${value.replace(/[&"<>\n]/g, (character) => `&#${character.charCodeAt(0)};`)}"`;

function snippet(address, changes) {
  const attributes = Object.entries(changes).map(([name, value]) => `\n  data-${name}=${quoted(value)}`);
  const source = `${address.trim().replace(/\/+$/, "")}/widget.js`;
  return `<script src=${quoted(source)} async${attributes.join("")}></script>`;
}

function standing({ origins, has_inbox }) {
  const off = t(
    "To turn it on, start botmux with your site in BOTMUX_WIDGET_ORIGINS, such as https://shop.example.com.",
    "如需开启，请在启动 botmux 时把网站写入 BOTMUX_WIDGET_ORIGINS，例如 https://shop.example.com。",
  );
  const inbox = t(
    "For that, set inbox: true under router in bot.yaml.",
    "如需人工回复，请在 bot.yaml 的 router 下设置 inbox: true。",
  );
  const sites = h("p", {}, origins.join(", "));
  return [
    origins.length
      ? notice("good", t("The widget is on for these sites", "聊天窗口已对以下网站开启"), sites)
      : notice("warn", t("The widget is off", "聊天窗口尚未开启"), h("p", {}, off)),
    !has_inbox && notice("info", t("Visitors cannot reach a person", "访客还不能转人工"), h("p", {}, inbox)),
  ];
}

function designer({ settings, public_url }, css) {
  const [stage, code] = [h("div", { class: "widget-stage" }), h("pre", { class: "widget-snippet", tabIndex: 0 })];
  const inputs = { title: h("input"), greeting: h("textarea", { rows: 2 }), colour: h("input", { type: "color" }) };
  const listening = public_url.replace(/0\.0\.0\.0|\[::\]/, location.hostname) || "https://chat.example.com";
  const address = h("input", { type: "url", value: localStorage.getItem(ADDRESS) ?? listening });
  const languages = settings.languages.map((one) => [one, LANGUAGES[one]]);
  const language = select(t("Language", "语言"), languages, t("en", "zh"), reset);
  let changes = {};

  const drawSnippet = () => fill(code, snippet(address.value, changes));

  function draw() {
    const own = inLanguage(settings, language.value);
    const typed = Object.entries(inputs).map(([name, input]) => [name, input.value.trim()]);
    changes = Object.fromEntries(typed.filter(([name, value]) => value && value !== own[name]));
    fill(stage, preview({ ...own, ...changes }, css));
    drawSnippet();
  }

  function reset() {
    const own = inLanguage(settings, language.value);
    Object.entries(inputs).forEach(([name, input]) => (input.value = own[name]));
    draw();
  }

  async function copy() {
    getSelection().selectAllChildren(code);
    // Only a page that came over HTTPS, or from this machine, has a clipboard.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(code.textContent);
    toast(t("Copied", "已复制"));
  }

  address.addEventListener("input", () => (localStorage.setItem(ADDRESS, address.value), drawSnippet()));
  Object.values(inputs).forEach((input) => input.addEventListener("input", debounced(draw)));
  reset();
  const look = card(
    t("Look", "外观"),
    languages.length > 1 && field(t("Language", "语言"), language),
    row(field(t("Title", "标题"), inputs.title), field(t("Colour", "颜色"), inputs.colour)),
    field(
      t("Greeting", "欢迎语"),
      inputs.greeting,
      t(
        "What you change here goes into the tag below. The defaults are under widget in bot.yaml.",
        "这里的改动会写入下面的代码。默认值在 bot.yaml 的 widget 下。",
      ),
    ),
  );
  const tag = card(
    t("Put this on each page", "把这段代码放到每个页面"),
    field(
      t("Public address", "公开地址"),
      address,
      t("Where your customers' browsers reach the public port.", "客户的浏览器访问公开端口时使用的地址。"),
    ),
    code,
    row(button(t("Copy", "复制"), copy, { kind: "primary" })),
  );
  return { cards: [look, tag], stage };
}

export function widgetPage({ title }) {
  async function draw() {
    const styles = ["panel", "chat"].map(async (name) => (await fetch(`static/embedded/${name}.css`)).text());
    const [about, ...css] = await Promise.all([call("get_widget"), ...styles]);
    const { cards, stage } = designer(about, css.join(""));
    return h("div", { class: "widget-columns" }, h("div", { class: "stack" }, standing(about), cards), stage);
  }
  const about = t(
    "A chat bubble for your site. The preview is a test chat with the real assistant.",
    "放在网站上的聊天窗口。预览是与真实助手的测试对话。",
  );
  return h("div", { class: "page" }, heading(title, about), loaded(draw));
}
