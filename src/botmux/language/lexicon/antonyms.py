"""Antonym pairs that embeddings place close together, such as "enable" and "disable"."""

from functools import lru_cache

from botmux.language.phrases import PhraseFinder

# One pair a line, with the synonyms of each side.
_OPPOSITES = """
    enable enabled activate turn_on switch_on | disable disabled deactivate turn_off switch_off
    subscribe sign_up opt_in | unsubscribe opt_out
    install | uninstall
    lock block freeze | unlock unblock unfreeze
    link pair connect | unlink unpair disconnect
    add | remove delete
    open | close
    increase raise | decrease reduce lower
    upgrade | downgrade
    log_in login sign_in | log_out logout sign_out
    deposit | withdraw
    import | export
    upload | download
    maximum highest | minimum lowest
    开通 开启 打开 启用 | 关闭 关掉 停用 禁用 取消
    绑定 | 解绑 解除绑定
    注册 开户 | 注销 销户
    登录 登陆 | 退出
    安装 | 卸载
    冻结 锁定 挂失 | 解冻 解锁 解挂
    添加 增加 | 删除 移除 减少
    提高 调高 上调 | 降低 调低 下调
    升级 | 降级
    转入 存入 | 转出 取出
    导入 | 导出
    上传 | 下载
    最高 最多 上限 | 最低 最少 下限
    订阅 | 退订
"""
_SIDES = [
    (word.replace("_", " "), 2 * pair + side)
    for pair, line in enumerate(_OPPOSITES.strip().splitlines())
    for side, words in enumerate(line.split("|"))
    for word in words.split()
]
_SIDE_FINDER = PhraseFinder([word for word, _ in _SIDES])


# A turn compares one message with each of its candidates.
@lru_cache(maxsize=256)
def sides_of(folded: str) -> frozenset[int]:
    """The number of each side that the text mentions. `side ^ 1` is its antonym."""
    return frozenset(_SIDES[index][1] for index, _, _ in _SIDE_FINDER.longest(folded))
