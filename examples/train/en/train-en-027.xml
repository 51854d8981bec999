<author lang="en"><documents>
<document><![CDATA[new poutine again night train 🎈 good train train morning @demo]]></document>
<document><![CDATA[friend so my toque really #beta new rain 2017]]></document>
<document><![CDATA[toque today at today again #beta a rain new https://example.org/p]]></document>
<document><![CDATA[🌵 old rain toque work old !!!]]></document>
<document><![CDATA[so old poutine 🎈 really good a !!!]]></document>
<document><![CDATA[really night with old zig again train toque with @demo]]></document>
<document><![CDATA[long long zig craic home home long morning again &amp;]]></document>
<document><![CDATA[long poutine #alfa at a so !!!]]></document>
<document><![CDATA[poutine really 🎈 a really good :(]]></document>
<document><![CDATA[new night loonie #alfa again at @demo]]></document>
</documents></author>
