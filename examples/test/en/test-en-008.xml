<author lang="en"><documents>
<document><![CDATA[today friend 🌵 work arvo rain rain at 2017]]></document>
<document><![CDATA[train a my old 🌵 craic my morning :)]]></document>
<document><![CDATA[#alfa today really really so hurling train old good home &amp;]]></document>
<document><![CDATA[home hurling today a so 🌵 long long https://example.org/p]]></document>
<document><![CDATA[loonie rain a 🎈 so at new the 2017]]></document>
<document><![CDATA[with 🌵 a train the today friend craic a 2017]]></document>
<document><![CDATA[at friend with again zig really home yoke so :(]]></document>
<document><![CDATA[my so friend #beta train craic long with :(]]></document>
<document><![CDATA[old again a again craic zig night 2017]]></document>
<document><![CDATA[so home arvo rain really #alfa new so new :(]]></document>
</documents></author>
