<author lang="en"><documents>
<document><![CDATA[morning yoke the long work 🌵 old https://example.org/p]]></document>
<document><![CDATA[at a craic a long a #alfa good with :(]]></document>
<document><![CDATA[really rain new 🌵 new with long yoke today work :)]]></document>
<document><![CDATA[#alfa a again brekkie so with long a rain 2017]]></document>
<document><![CDATA[really 🌵 yoke night my long @demo]]></document>
<document><![CDATA[good friend at work yoke zig my long :)]]></document>
<document><![CDATA[long zig morning today yoke with night really work today :)]]></document>
<document><![CDATA[good really friend #alfa hurling my morning so https://example.org/p]]></document>
<document><![CDATA[🌵 toque train train home so with :(]]></document>
<document><![CDATA[#beta good craic again new today home a night with :)]]></document>
</documents></author>
