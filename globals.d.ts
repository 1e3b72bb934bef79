// Names that the scripts under core/attnlab use but do not declare. Only tsc reads this file.

declare const d3: any; // figures/player/__init__.py defines it above the player's scripts

interface Window {
  Plotly?: any;
  qrcode?: any;
  labStarted?: boolean;
  labTerms?: (entries: any[]) => void;
}

// The scripts select only HTML elements, and keep their own state on them, so this saves a cast at each use.
type Selected = HTMLElement & Record<string, any>;

interface ParentNode {
  querySelector(selectors: string): Selected;
  querySelectorAll(selectors: string): NodeListOf<Selected>;
}

interface Element {
  closest(selectors: string): Selected;
}

interface EventTarget {
  closest?(selectors: string): Selected;
}

declare const CHART: any; // web/assets.py defines it above the renderer
declare const SITE: any; // site/building.py defines it above the service worker
