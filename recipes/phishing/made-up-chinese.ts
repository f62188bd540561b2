import type { Random } from "weir-ids";
import type { ListedUrl } from "./lists.ts";
import { endingOf, isHosted, nameOf, pathOf } from "./made-up-hosted.ts";

const CHINESE_ENDINGS = new Set(["cn", "com.cn", "net.cn", "top"]);
/** How many honest sites are made up for each phishing site under those endings. */
const PER_PHISHING_SITE = 0.2;
const SHARES = { pinyin: 0.6, pinyinUnderCom: 0.3, path: 0.5 };
const PINYIN = `
  ai an ba bai ban bao bei ben bian bo cai cang chang chao che chen cheng chuan chuang chun da dai dao de di dian ding dong
  du duo fa fan fang fei feng fu gao ge gong gou gu guan guang guo hai han hang hao he hong hu hua huan huang hui huo ji jia
  jian jiang jiao jie jin jing jiu ju jun kai kan ke kuai lan lang le lei li lian liang lin ling liu long lu luo ma mao mei
  meng mi miao min ming mo mu nan ni niu pai pan peng pin ping qi qian qiang qing qiu qu quan ren ri rong rui san shan shang
  shen sheng shi shou shu shui si song su sun tai tang tao teng tian tong tu wan wang wei wen wo wu xi xia xian xiang xiao xie
  xin xing xiu xu xuan xue xun ya yan yang yao ye yi yin ying yong you yu yuan yue yun zhan zhang zhao zhe zhen zheng zhi
  zhong zhou zhu zi
`
  .trim()
  .split(/\s+/);

/**
 * Honest Chinese sites, with the subdomains and paths of legitimate ones. The legitimate lists are nearly all Western, and
 * a model would otherwise flag whatever is spelt in pinyin or has an ending that is common in China.
 */
export function chineseUrls(
  legitimate: readonly ListedUrl[],
  phishing: readonly ListedUrl[],
  random: Random,
): string[] {
  const models = legitimate.filter((url) => !isHosted(url));
  const inPinyin = (ending: string): string =>
    `${Array.from({ length: 2 + random.below(2) }, () => random.pick(PINYIN)).join("")}.${ending}`;
  return phishing
    .map(endingOf)
    .filter((ending) => CHINESE_ENDINGS.has(ending) && random.float() < PER_PHISHING_SITE)
    .map((ending) => {
      const model = random.pick(models);
      const site =
        random.float() < SHARES.pinyin
          ? inPinyin(random.float() < SHARES.pinyinUnderCom ? "com" : ending)
          : `${nameOf(model)}.${ending}`;
      return model.host.slice(0, -model.site.length) + site + (random.float() < SHARES.path ? pathOf(model) : "");
    });
}
