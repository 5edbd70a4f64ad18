// Where the server departs from iconv-lite. Written by tools/charsets/write-corrections.ts.
// In hex: `a4=20ac` maps a code, `f040-f07e=e000` maps a run to code points that count up, and a
// code or run on its own has no character.
export const CORRECTIONS: Readonly<Record<string, string>> = {
  armscii8: 'a1=2741 a2=a7 ad=55f fe=2019 ff=27',
  big5: `
    a145=2022 a14e=ff64 a15a a1c2=203e a1c3 a1c5 a1e3=223c a1f2=2641 a1f3=2609 a1fe-a240 a241=ff0f
    a242=ff3c a244=a5 a246-a247=a2 a2cc a2ce a3e1 c6a1=30fe c6a2-c6a3=309d c6a4=3005
    c6a5-c6f7=3041 c6f8-c6fe=30a1 c740-c77e=30a8 c7a1-c7b0=30e7 c7b1-c7b2=414 c7b3=401
    c7b4-c7ba=416 c7bb-c7cd=423 c7ce=451 c7cf-c7e8=436 c7e9-c7f2=2460 c7f3-c7fc=2474 f9dd-f9fe`,
  cp1256: '8a 8f 98 9a 9f aa c0 ff',
  cp866: 'fc=207f fd=b2',
  cp932: 'f941-f97e=e69d f980-f9fc=e6db',
  dec8: 'a4 a6 a8=a4 ac-af b4 b8 be d0 d7=152 dd=178 de f0 f7=153 fd=ff fe-ff',
  eucjpms: `
    f5a1-f5fe=e000 f6a1-f6fe=e05e f7a1-f7fe=e0bc f8a1-f8fe=e11a f9a1-f9fe=e178 faa1-fafe=e1d6
    fba1-fbfe=e234 fca1-fcfe=e292 fda1-fdfe=e2f0 fea1-fefe=e34e 8fa2c3=ffe4 8ff3f3-8ff3fc=2170
    8ff3fd-8ff3fe=2160 8ff4a1-8ff4a8=2162 8ff4a9=ff07 8ff4aa=ff02 8ff4ab=3231 8ff4ac=2116
    8ff4ad=2121 8ff4ae=70bb 8ff4af=4efc 8ff4b0=50f4 8ff4b1=51ec 8ff4b2=5307 8ff4b3=5324
    8ff4b4=fa0e 8ff4b5=548a 8ff4b6=5759 8ff4b7-8ff4b8=fa0f 8ff4b9=589e 8ff4ba=5bec 8ff4bb=5cf5
    8ff4bc=5d53 8ff4bd=fa11 8ff4be=5fb7 8ff4bf=6085 8ff4c0=6120 8ff4c1=654e 8ff4c2=663b
    8ff4c3=6665 8ff4c4=fa12 8ff4c5=f929 8ff4c6=6801 8ff4c7-8ff4c8=fa13 8ff4c9=6a6b 8ff4ca=6ae2
    8ff4cb=6df8 8ff4cc=6df2 8ff4cd=7028 8ff4ce-8ff4cf=fa15 8ff4d0=7501 8ff4d1=7682 8ff4d2=769e
    8ff4d3=fa17 8ff4d4=7930 8ff4d5-8ff4d8=fa18 8ff4d9=7ae7 8ff4da-8ff4db=fa1c 8ff4dc=7da0
    8ff4dd=7dd6 8ff4de=fa1e 8ff4df=8362 8ff4e0=fa1f 8ff4e1=85b0 8ff4e2-8ff4e3=fa20 8ff4e4=8807
    8ff4e5=fa22 8ff4e6=8b7f 8ff4e7=8cf4 8ff4e8=8d76 8ff4e9-8ff4eb=fa23 8ff4ec=90de 8ff4ed=fa26
    8ff4ee=9115 8ff4ef-8ff4f0=fa27 8ff4f1=9592 8ff4f2=f9dc 8ff4f3=fa29 8ff4f4=973b 8ff4f5=974d
    8ff4f6=9751 8ff4f7-8ff4f9=fa2a 8ff4fa=999e 8ff4fb=9ad9 8ff4fc=9b72 8ff4fd=fa2d 8ff4fe=9ed1
    8ff5a1-8ff5fe=e3ac 8ff6a1-8ff6fe=e40a 8ff7a1-8ff7fe=e468 8ff8a1-8ff8fe=e4c6 8ff9a1-8ff9fe=e524
    8ffaa1-8ffafe=e582 8ffba1-8ffbfe=e5e0 8ffca1-8ffcfe=e63e 8ffda1-8ffdfe=e69c 8ffea1-8ffefe=e6fa`,
  gb18030: 'a3a0=e5e5 8431a530-8439fe39',
  gb2312: 'a1a4=30fb a1aa=2015 a2a1-a2aa a6e0-a6f5 a8bb-a8c0',
  geostd8: '80=20ac 81 83 88 8a 8c-90 98-9a 9c-9f e6-fc fd=2116 fe-ff',
  greek: 'a1=2bd a2=2bc a4-a5 aa',
  hebrew: 'af=203e',
  keybcs2: `
    80=10c 83=10f 85=10e 86=164 87=10d 88=11b 89=11a 8a=139 8b=cd 8c=13e 8d=13a 8f=c1 91=17e
    92=17d 95=d3 96=16f 97=da 98=fd 9b=160 9c=13d 9d=dd 9e=158 9f=165 a4=148 a5=147 a6=16e a7=d4
    a8=161 a9=159 aa=155 ab=154`,
  koi8u: '95=2022',
  latin1: '81=81 8d=8d 8f-90=8f 9d=9d',
  macroman: 'bd=3a9 db=20ac f0=f8ff',
  sjis: '815f=5c 8160=301c 8161=2016 817c=2212 8191-8192=a2 81ca=ac 8740-879c ed40-fc4b',
  swe7: '40=c9 5b=c4 5c=d6 5d=c5 5e=dc 60=e9 7b=e4 7c=f6 7d=e5 7e=fc 7f',
  tis620: '80-9f=80',
  ujis: `
    a1c0=5c a1c1=301c a1c2=2016 a1dd=2212 a1f1-a1f2=a2 a2cc=ac ada1-adfc f5a1-f5fe=e000
    f6a1-f6fe=e05e f7a1-f7fe=e0bc f8a1-f8fe=e11a f9a1-f9fe=e178 faa1-fafe=e1d6 fba1-fbfe=e234
    fca1-fcfe=e292 fda1-fdfe=e2f0 fea1-fefe=e34e 8fa2b7=7e 8ff5a1-8ff5fe=e3ac 8ff6a1-8ff6fe=e40a
    8ff7a1-8ff7fe=e468 8ff8a1-8ff8fe=e4c6 8ff9a1-8ff9fe=e524 8ffaa1-8ffafe=e582 8ffba1-8ffbfe=e5e0
    8ffca1-8ffcfe=e63e 8ffda1-8ffdfe=e69c 8ffea1-8ffefe=e6fa`,
};
