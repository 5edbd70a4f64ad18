import type { Setting } from '../status/status.js';
import { byId, element, setChildren } from './dom.js';

export class SettingList {
  private readonly filter = byId<HTMLInputElement>('setting-filter');
  private readonly defaults = byId<HTMLInputElement>('defaults');
  private settings: readonly Setting[] = [];

  constructor() {
    for (const input of [this.filter, this.defaults]) {
      input.addEventListener('input', () => this.show(this.settings));
    }
  }

  show(settings: readonly Setting[]): void {
    this.settings = settings;
    const sought = this.filter.value.trim().toLowerCase();
    const rows = settings
      .filter(({ isDefault }) => this.defaults.checked || !isDefault)
      .filter(({ key }) => key.toLowerCase().includes(sought))
      .map(({ key, value, isDefault }) => {
        const shown = value ?? element('span', 'badge', 'hidden');
        const note = isDefault ? [element('span', 'quiet', ' (default)')] : [];
        return element('div', '', element('dt', '', key), element('dd', '', shown, ...note));
      });
    setChildren(byId('settings'), rows);
  }
}
