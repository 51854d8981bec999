<author lang="en"><documents>
<document><![CDATA[new rain old so 🎈 home servo a good https://example.org/p]]></document>
<document><![CDATA[a train poutine the zig work :)]]></document>
<document><![CDATA[zig a night toque a work 2017]]></document>
<document><![CDATA[new 🌵 night old my poutine rain morning https://example.org/p]]></document>
<document><![CDATA[at craic the 🌵 train train train :(]]></document>
<document><![CDATA[a with hurling long night today morning with 🎈 really &amp;]]></document>
<document><![CDATA[toque 🌵 old night work rain !!!]]></document>
<document><![CDATA[friend friend new really my toque today zig morning @demo]]></document>
<document><![CDATA[new today long 🌵 toque really https://example.org/p]]></document>
<document><![CDATA[really night work train hurling again #beta today :(]]></document>
</documents></author>
